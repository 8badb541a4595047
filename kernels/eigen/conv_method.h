#pragma once

#include "kernels/backend.h"
#include "kernels/cpu/team.h"
#include "kernels/eigen/channels_last.h"

namespace trainbench::eigen {

// Those that the case's passes do not touch are empty.
struct ConvTensors {
  ChannelsLast x, w, dy, y, dx, dw;
};

// The part of a weight gradient that one thread computes. `parts` threads share the same pixels.
struct WeightGradientShare {
  Range pixels;
  int part = 0;
  int parts = 1;
  float* dw = nullptr;
};

// One way to compute a convolution. Each thread has its own, and is given its share of each pass.
class ConvMethod {
 public:
  virtual ~ConvMethod() = default;

  virtual void forward(Range output_pixels) = 0;
  virtual void input_gradient(Range input_lines) = 0;
  virtual void weight_gradient(const WeightGradientShare& share) = 0;
  virtual PlanFacts facts() const = 0;
};

// Blocked im2col and GEMM, group by group. Filters are [k, r, s, channels of a group].
std::unique_ptr<ConvMethod> make_im2col_method(const Conv& conv, ConvTensors& tensors);

// For one channel and one filter in each group, where no product is left worth the name. Images
// are held as a single group, and filters are [r, s, k].
std::unique_ptr<ConvMethod> make_depthwise_method(const Conv& conv, ConvTensors& tensors);

}  // namespace trainbench::eigen
