#include "kernels/onednn/activation_loops.h"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "kernels/cpu/element_loop.h"
#include "kernels/onednn/descriptors.h"

namespace trainbench::onednn {
namespace {

// x times a ratio of polynomials in x^2, fitted to a relative error of 2e-8 up to 9, where tanh
// rounds to 1. A NaN stays one.
[[gnu::always_inline]] inline float rational_tanh(float x) {
  // Positive floats are ordered as their bits are, and this minimum is no branch to the compiler.
  const auto square = std::bit_cast<float>(
      std::min(std::bit_cast<std::uint32_t>(x * x), std::bit_cast<std::uint32_t>(81.0F)));
  const auto polynomial = [square](float a, float b, float c, float d) {
    return 1 + square * (a + square * (b + square * (c + square * d)));
  };
  const float y = x * polynomial(0.133839801F, 3.49899614e-3F, 2.0661264e-5F, 1.34198235e-8F) /
                  polynomial(0.46717301F, 2.58902069e-2F, 3.29103845e-4F, 7.80472988e-7F);
  const std::uint32_t sign = std::bit_cast<std::uint32_t>(y) & 0x8000'0000;
  const std::uint32_t size = std::bit_cast<std::uint32_t>(y) ^ sign;
  const bool is_nan = size > 0x7f80'0000;
  return std::bit_cast<float>(sign |
                              (is_nan ? size : std::min(size, std::bit_cast<std::uint32_t>(1.0F))));
}

}  // namespace

bool has_faster_loop(Activation activation) {
  return stops_at_avx2() && (activation == Activation::tanh || activation == Activation::swish);
}

void activate_by_loop(Activation activation, Index count, float* values, float* sigmoids) {
  if (activation == Activation::tanh) {
    return for_each_element(count, [=](Index i) { values[i] = rational_tanh(values[i]); });
  }
  for_each_element(count, [=](Index i) {
    sigmoids[i] = 0.5F + 0.5F * rational_tanh(0.5F * values[i]);
    values[i] *= sigmoids[i];
  });
}

void apply_slope_by_loop(Activation activation, Index count, const float* outputs,
                         const float* sigmoids, float* gradient) {
  if (activation == Activation::tanh) {
    return for_each_element(count, [=](Index i) { gradient[i] *= 1 - outputs[i] * outputs[i]; });
  }
  for_each_element(count,
                   [=](Index i) { gradient[i] *= sigmoids[i] + outputs[i] * (1 - sigmoids[i]); });
}

}  // namespace trainbench::onednn
