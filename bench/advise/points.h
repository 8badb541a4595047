#pragma once

#include "bench/advise/question.h"
#include "reports/run/run.h"

namespace trainbench {

// The question's sizes, as far as the run has checked times for them.
std::vector<SweepPoint> sweep_points(const Question& question, const Run& run);

// The same at the case's own width, in every other precision that the run has.
std::vector<SweepPoint> other_precision_points(const Question& question, const Run& run);

// How many times faster the candidate is, with an interval across generations.
Estimate speedup_over(const SweepPoint& baseline, const SweepPoint& candidate);

}  // namespace trainbench
