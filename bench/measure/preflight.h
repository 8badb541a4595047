#pragma once

#include <vector>

#include "bench/measure/contender.h"
#include "bench/measure/settings.h"

namespace trainbench {

MachineRecord record_machine(const Cpu& cpu);

// Whether the build has the worker and the CPU its instructions; empty if so. Starts nothing.
std::string why_unavailable(const ManifestEntry& entry, const Cpu& cpu);

// Finds out whether the contender can run here, by starting its worker, and fills its record.
void try_starting(Contender& contender, const Cpu& cpu, const Settings& settings);

}  // namespace trainbench
