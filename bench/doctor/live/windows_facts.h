#pragma once

#include <filesystem>

#include "bench/doctor/facts/facts.h"
#include "system/process.h"

namespace trainbench::doctor {

// The CUDA toolkits, the Visual Studios and the DLLs on the PATH, from files and the registry.
void add_windows_facts(const Environment& environment, MachineFacts& facts);

// Under WSL: the Visual Studios and the CUDA toolkit on the drive that Windows calls C:.
void add_windows_side(const std::filesystem::path& drive, MachineFacts& facts);

}  // namespace trainbench::doctor
