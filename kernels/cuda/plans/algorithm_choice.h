#pragma once

#include <vector>

#include "kernels/cuda/convolution.h"

namespace trainbench::gpu {

struct SearchLimits {
  Math math;
  std::size_t workspace_bytes;
};

// Whether an algorithm may be tried at all.
bool admissible(const Algorithm& algorithm, const SearchLimits& limits);

// The admissible algorithms that have run, in the order in which to try them.
std::vector<Algorithm> fastest_first(std::vector<Algorithm> results, const SearchLimits& limits);

// Such as "winograd (fma)".
std::string describe(const Algorithm& algorithm);

}  // namespace trainbench::gpu
