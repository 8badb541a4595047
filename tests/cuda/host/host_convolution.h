#pragma once

#include <memory>
#include <vector>

#include "kernels/cuda/convolution.h"

namespace trainbench::gpu {

class HostDevice;

enum class Fault { none, refuses_to_run, refuses_capture, writes_nothing, ruins_the_device };

// What the host device offers for every pass: the same sums, with a made-up time, error and fault.
struct HostAlgorithm {
  std::string name;
  double seconds = 1e-3;
  Layout layout = Layout::nchw;
  MathType math_type = MathType::fma;
  std::size_t workspace_bytes = 0;
  double relative_error = 0;
  Fault fault = Fault::none;
};

// One for each precision, in NHWC, so that the conversions are in play.
std::vector<HostAlgorithm> plain_algorithms();

std::unique_ptr<Convolution> make_host_convolution(HostDevice& device, const Conv& conv, Math math,
                                                   Layout layout);

}  // namespace trainbench::gpu
