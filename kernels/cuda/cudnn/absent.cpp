// Built in place of this folder's other files when cuDNN's headers are not found.

#include "kernels/cuda/cudnn/start.h"

namespace trainbench::gpu {

ConvolutionMaker start_cudnn(cudaStream_t /*stream*/) {
  throw Unsupported("built without cuDNN; install cuDNN 8.9 or 9, and name it with CUDNN_ROOT");
}

std::optional<Library> cudnn_library() { return std::nullopt; }

}  // namespace trainbench::gpu
