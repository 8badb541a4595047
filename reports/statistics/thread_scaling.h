#pragma once

#include <vector>

#include "reports/run/run.h"

namespace trainbench {

// One for each timed row of a CPU back end that the run also has on fewer threads. The counts take
// turns generation by generation, and are not timed in the same rounds.
std::vector<ThreadScaling> thread_scaling_of(const Run& run);

}  // namespace trainbench
