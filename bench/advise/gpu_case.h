#pragma once

// The case for a GPU: where a measured one wins, and what any other would have to reach.

#include "bench/advise/question.h"
#include "reports/statistics/sweep.h"

namespace trainbench {

// Among those points, at one width. A lead counts only if it is beyond the noise and `margin`.
Crossover find_crossover(const Advice& advice, const Points& points, Index width, double margin);
BestPrecision best_precision(const Advice& advice, double margin);

// One for each batch, against the CPU at its best precision. `gpu_price` is that of an hour.
std::vector<GpuTarget> gpu_targets(const Advice& advice, std::optional<double> gpu_price);

// What times the same sizes on another machine. Its last word is `folder`, where it saves them.
std::string gpu_command(const Question& question, const std::string& folder);

}  // namespace trainbench
