#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "kernels/cuda/plans/algorithm_choice.h"
#include "kernels/cuda/plans/device_tensor.h"

namespace trainbench::gpu {

// A pass, with the names of its tensors.
struct ConvPass {
  Pass pass;
  const char* name;
  const char* first;
  const char* second;
  const char* output;

  PassBuffers buffers(const DeviceTensors& tensors, void* workspace) const {
    return {tensors.inputs.at(first).data(), tensors.inputs.at(second).data(),
            tensors.outputs.at(output).data(), workspace};
  }
};

inline constexpr std::array<ConvPass, 3> conv_passes{{
    {Pass::forward, "fwd", "x", "w", "y"},
    {Pass::input_gradient, "dgrad", "dy", "w", "dx"},
    {Pass::weight_gradient, "wgrad", "x", "dy", "dw"},
}};

struct PassChoice {
  ConvPass pass;
  Algorithm algorithm;
  double share_of_limit;  // its error over the checker's limit

  // The driver projects the outputs with other weights, and so sees a slightly different error.
  bool accurate() const { return share_of_limit <= 0.5; }
};

// Finds the algorithms for the passes of one convolution in one layout.
class PassSearch {
 public:
  PassSearch(Device& device, Convolution& convolution, const DeviceTensors& tensors,
             SearchLimits limits)
      : device_(device), convolution_(convolution), tensors_(tensors), limits_(limits) {}

  // The fastest algorithm that runs as a plan will run it and is accurate; failing that, the most
  // accurate. None if nothing runs.
  std::optional<PassChoice> choose(const ConvPass& pass, const Expectation& expectation);

  // The algorithms that were tried and dropped, each with the reason.
  const std::vector<std::string>& dropped() const { return dropped_; }

 private:
  std::vector<Algorithm> time_all(const ConvPass& pass);
  std::optional<double> time(const ConvPass& pass, const Algorithm& algorithm, int runs);
  bool attempt(const ConvPass& pass, const Algorithm& algorithm,
               const std::function<void(const Work&)>& use);
  void drop(const ConvPass& pass, const Algorithm& algorithm, const std::string& reason);

  Device& device_;
  Convolution& convolution_;
  const DeviceTensors& tensors_;
  SearchLimits limits_;
  std::vector<std::string> dropped_;
};

}  // namespace trainbench::gpu
