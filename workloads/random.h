#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#include "workloads/tensor.h"

namespace trainbench {

// SplitMix64. The standard distributions differ between libraries, and a seed must mean the same
// inputs in every build.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t bits() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  Index below(Index count) { return static_cast<Index>(bits() % count); }

  double uniform(double low, double high) {
    return low + (high - low) * (static_cast<double>(bits() >> 11) * 0x1p-53);
  }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform(0, 1)));
    return radius * std::cos(uniform(0, 2 * std::numbers::pi));
  }

  // Uniform values with mean 0 and this standard deviation.
  Tensor tensor(const Shape& shape, double deviation = 1) {
    Tensor result(shape);
    const double bound = deviation * std::numbers::sqrt3;
    for (float& value : result.data) value = static_cast<float>(uniform(-bound, bound));
    return result;
  }

 private:
  std::uint64_t state_;
};

}  // namespace trainbench
