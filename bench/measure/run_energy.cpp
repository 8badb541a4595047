#include "bench/measure/run_energy.h"

#include <algorithm>
#include <cmath>

#include "bench/backends/environment.h"
#include "system/stopwatch.h"

namespace trainbench {

EnergyMeter energy_meter_of(const SelectedBackend& backend, const Cpu& cpu, int device) {
  const Environment variables =
      backend.is_gpu() ? worker_environment(backend, 1, cpu) : current_environment();
  const auto value_of = [&](const std::string& name) {
    return variables.contains(name) ? std::optional(variables.at(name)) : std::nullopt;
  };
  if (!backend.is_gpu()) return cpu_energy_meter(value_of("TRAINBENCH_ENERGY_ROOT").value_or("/"));
  return gpu_energy_meter({backend.record.device(), device, value_of("CUDA_VISIBLE_DEVICES"),
                           value_of("CUDA_DEVICE_ORDER") == "PCI_BUS_ID"});
}

RunEnergy energy_of_run(const EnergyMeter& meter, int threads, double run_seconds,
                        const std::function<double(Index runs)>& time_runs) {
  constexpr int most_tries = 3;
  constexpr double most_runs = 1e9;
  constexpr double least_working_share = 0.9;
  constexpr double most_other_cpus = 0.5;
  const char* const too_long = "one run is so long that the counter might wrap twice";
  if (run_seconds > meter.most_seconds) return {.problem = too_long};
  std::string problem;
  for (int tries = 0; tries < most_tries; ++tries) {
    const double runs = std::min(std::ceil(1.2 * meter.least_seconds / run_seconds), most_runs);
    const EnergySpan span(meter);
    const Stopwatch whole;
    const double working_seconds = time_runs(static_cast<Index>(runs));
    const double span_seconds = whole.seconds();
    const std::optional<double> joules = span.joules();
    run_seconds = working_seconds / runs;
    if (span_seconds > meter.most_seconds) return {.problem = too_long};
    if (working_seconds < meter.least_seconds) {
      problem = "no span was long enough for the counter";
    } else if (working_seconds < least_working_share * span_seconds) {
      problem = "the worker was not at work for all of the span";
    } else if (span.busy_cpus() > threads + most_other_cpus) {
      problem = "other programs were at work, and the counter is of the whole CPU";
    } else if (joules) {
      return {*joules / runs};
    } else {
      return {.problem = "the counter stood still, fell, or could no longer be read"};
    }
  }
  return {.problem = problem};
}

}  // namespace trainbench
