#pragma once

#include <algorithm>
#include <boost/align/aligned_allocator.hpp>
#include <limits>
#include <span>
#include <vector>

#include "workloads/tensor.h"

namespace trainbench {

inline constexpr Index cache_line_floats = 16;

// Floats that start on a cache line, so that no vector load straddles two.
using Buffer =
    std::vector<float,
                boost::alignment::aligned_allocator<float, cache_line_floats * sizeof(float)>>;

inline Buffer to_buffer(const std::vector<float>& values) { return {values.begin(), values.end()}; }

inline Tensor to_tensor(const Shape& shape, const float* values) {
  Tensor tensor(shape);
  std::copy_n(values, tensor.data.size(), tensor.data.begin());
  return tensor;
}

inline void poison(std::span<float> values) {
  std::ranges::fill(values, std::numeric_limits<float>::quiet_NaN());
}

}  // namespace trainbench
