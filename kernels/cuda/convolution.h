#pragma once

#include <optional>
#include <string>
#include <vector>

#include "workloads/conv/conv.h"

namespace trainbench::gpu {

// Of all tensors of a convolution, the filter included.
enum class Layout { nchw, nhwc };

// cuDNN's math types. Only `fma` rules TF32 out; `converting` also allows float16.
enum class MathType { fma, automatic, tensor_cores, converting };

// One way to run one pass, and what the search has learnt about it.
struct Algorithm {
  std::string name;
  int id = 0;
  MathType math_type = MathType::fma;
  std::optional<std::size_t> workspace_bytes;  // none if the library refuses the shape
  std::optional<double> seconds;               // none until it has run without a fault
};

// Two inputs give one output: (x, w) give y, (dy, w) give dx, and (x, dy) give dw.
struct PassBuffers {
  const void* first;
  const void* second;
  void* output;
  void* workspace;
};

// A library's view of one convolution in one layout and precision.
class Convolution {
 public:
  virtual ~Convolution() = default;

  virtual std::vector<Algorithm> algorithms(Pass pass) = 0;
  // Queues the pass. Throws DeviceError.
  virtual void run(Pass pass, const Algorithm& algorithm, const PassBuffers& buffers) = 0;
};

}  // namespace trainbench::gpu
