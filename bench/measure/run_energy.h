#pragma once

// Rounds are far too short for the counters, so energy has a span of its own: one worker runs its
// plan over and over, while the others are suspended.

#include <functional>

#include "bench/backends/selected_backend.h"
#include "system/energy.h"
#include "workloads/tensor.h"

namespace trainbench {

// Of the device that computes: the board for a GPU's back end, and else the CPU packages.
EnergyMeter energy_meter_of(const SelectedBackend& backend, const Cpu& cpu, int device);

struct RunEnergy {
  std::optional<double> joules;
  std::string problem;  // why there are none
};

// Of one run, which takes about `run_seconds` on at most `threads`. `time_runs` makes so many and
// returns their seconds. The meter must have counters.
RunEnergy energy_of_run(const EnergyMeter& meter, int threads, double run_seconds,
                        const std::function<double(Index runs)>& time_runs);

}  // namespace trainbench
