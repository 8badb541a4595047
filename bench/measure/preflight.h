#pragma once

#include <vector>

#include "bench/measure/contender.h"
#include "bench/measure/settings.h"

namespace trainbench {

MachineRecord record_machine(const Cpu& cpu);
std::string checksum_of(const std::filesystem::path& file);

// Whether the build has the worker and the CPU its instructions; empty if so. Starts nothing.
std::string why_unavailable(const ManifestEntry& entry, const Cpu& cpu);

// Finds out whether the contender can run here, by starting its worker on each count of ranks,
// and fills its record. Throws InputError if ranks cannot be launched as asked.
void try_starting(Contender& contender, const Cpu& cpu, const Settings& settings);

}  // namespace trainbench
