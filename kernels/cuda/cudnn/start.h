#pragma once

// cuDNN is optional twice over: a build may lack its headers, and it is loaded at run time, so that
// a machine without it loses only the convolutions.

#include <cuda_runtime_api.h>

#include <functional>
#include <memory>
#include <optional>

#include "kernels/backend.h"
#include "kernels/cuda/convolution.h"

namespace trainbench::gpu {

using ConvolutionMaker = std::function<std::unique_ptr<Convolution>(const Conv&, Math, Layout)>;

// The convolutions will run on `stream`. Throws Unsupported with the cause and the fix.
ConvolutionMaker start_cudnn(cudaStream_t stream);

// None if it cannot be loaded.
std::optional<Library> cudnn_library();

}  // namespace trainbench::gpu
