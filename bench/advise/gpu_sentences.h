#pragma once

#include "reports/run/advice.h"

namespace trainbench {

// Where a GPU wins, or else what it must reach; and what other precisions change.
std::vector<Answer> gpu_answers(const Advice& advice, double margin);
// Of one crossover, in the case's own precision.
std::string crossover_sentence(const Advice& advice, const Crossover& crossover);

}  // namespace trainbench
