#pragma once

#include <filesystem>

#include "bench/doctor/facts/facts.h"
#include "system/cpu.h"
#include "system/process.h"

namespace trainbench::doctor {

// What files and system calls tell, with no program started. `root` holds proc/, sys/ and dev/.
MachineFacts host_facts(const Cpu& cpu, const Environment& environment,
                        const std::filesystem::path& root = "/");

// The names that a saved file must not hold.
Names private_names(const Environment& environment);

}  // namespace trainbench::doctor
