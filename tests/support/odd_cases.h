#pragma once

#include <string>

#include "workloads/random.h"

namespace trainbench {

// Small valid cases of awkward sizes, with every option of the workload in play.
std::string odd_gemm(Random& random);
std::string odd_conv(Random& random);
std::string odd_ppo(Random& random);

}  // namespace trainbench
