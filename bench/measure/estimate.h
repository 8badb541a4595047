#pragma once

#include <string>
#include <vector>

#include "bench/measure/contender.h"
#include "bench/measure/schedule.h"
#include "bench/measure/settings.h"
#include "workloads/case.h"

namespace trainbench {

// Guesses how long measuring takes, from the cases' sizes alone: before anything has been timed.
class DurationEstimate {
 public:
  DurationEstimate(const std::vector<Contender>& contenders, const Cpu& cpu,
                   const Settings& settings, const Schedule& schedule);

  // All generations of one case in one formation.
  double division_seconds(const Case& one, Formation formation) const;

 private:
  std::vector<const Contender*> live_;
  int cores_;
  double budget_seconds_;
  bool is_timed_;
};

// What to tell the user before a run of this length; empty for a short one.
std::string long_run_notice(double seconds, std::size_t cases, bool is_timed);

}  // namespace trainbench
