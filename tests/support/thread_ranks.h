#pragma once

#include <functional>

#include "kernels/ranks.h"

namespace trainbench {

// Calls `work` once for each rank, each on its own thread, with no MPI.
void run_on_ranks(int count, const std::function<void(Ranks&)>& work);

}  // namespace trainbench
