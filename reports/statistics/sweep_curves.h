#pragma once

// A run's rows along each swept key, and who leads where. They point into that run.

#include <vector>

#include "reports/run/run.h"

namespace trainbench {

struct CurveStep {
  std::int64_t value = 0;
  std::vector<const Result*> rows;     // those with times, the fastest first
  std::vector<const Result*> leaders;  // those that were not shown to be slower than another
};

// The longest stretch in which one back end is never clearly beaten.
struct CurveLead {
  std::string backend;
  std::int64_t first = 0;
  std::int64_t last = 0;
  // The last value before it at which another was clearly ahead: the crossover lies after that.
  std::optional<std::int64_t> beaten_at;
};

// One sweep on one count of threads and ranks. It has at least two steps.
struct SweepCurve {
  Key key;  // with the sweep's name in the place of a case
  std::string swept_key;
  std::vector<CurveStep> steps;
  std::vector<CurveLead> leads;
};

std::vector<SweepCurve> sweep_curves(const Run& run);

}  // namespace trainbench
