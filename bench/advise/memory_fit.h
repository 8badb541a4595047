#pragma once

#include "bench/advise/question.h"
#include "reports/statistics/sweep.h"

namespace trainbench {

// For each back end whose points have a peak of memory. They are from that run.
std::vector<MemoryFit> memory_fits(const Question& question, const Points& points, const Run& run);

}  // namespace trainbench
