#include "bench/measure/estimate.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "reports/words.h"

namespace trainbench {
namespace {

double typical_flops_per_second(const Contender& contender, int cores) {
  if (contender.is_gpu()) return 5e12;
  // A build for no particular CPU has neither wide vectors nor FMA.
  return cores * (contender.entry.name.ends_with("-generic") ? 15e9 : 45e9);
}

}  // namespace

DurationEstimate::DurationEstimate(const std::vector<Contender>& contenders, const Cpu& cpu,
                                   const Settings& settings, const Schedule& schedule)
    : cores_(cpu.usable_cores()),
      budget_seconds_(settings.case_seconds),
      is_timed_(schedule.is_timed()) {
  for (const Contender& contender : contenders) {
    if (contender.status == Status::ok) live_.push_back(&contender);
  }
}

double DurationEstimate::division_seconds(const Case& one, Formation formation) const {
  // Tensors are read, converted, written back and checked in every generation.
  constexpr double handled_bytes_per_second = 0.5e9;
  constexpr double start_seconds = 0.01;
  constexpr double probes_seconds = 0.1;  // and calibration, in each timed generation
  double run_seconds = 0;                 // one run on each back end
  for (const Contender* contender : live_) {
    run_seconds += flops(one) * units_per_run(one) /
                   typical_flops_per_second(*contender, std::min(formation.threads, cores_)) /
                   formation.ranks;
  }
  const double preparing_seconds =
      run_seconds + live_.size() * (start_seconds +
                                    formation.ranks * tensor_bytes(one) / handled_bytes_per_second);
  if (!is_timed_) return preparing_seconds + run_seconds;
  // However small the budget, each generation has one round.
  return least_generations * (preparing_seconds + probes_seconds) +
         std::max(budget_seconds_, least_generations * run_seconds);
}

std::string long_run_notice(double seconds, std::size_t cases, bool is_timed) {
  constexpr double long_run_seconds = 60;
  if (seconds < long_run_seconds) return "";
  const double minutes = std::round(seconds / 60);
  return wrapped(
      "", fmt::format("{} should take about {}. To cut that down: --filter TEXT, --max-gflop N, "
                      "fewer back ends{}.",
                      counted(static_cast<std::int64_t>(cases), "case"),
                      minutes < 3 ? fmt::format("{} min", minutes) : duration_text(seconds),
                      is_timed ? ", or a smaller --time" : ""));
}

}  // namespace trainbench
