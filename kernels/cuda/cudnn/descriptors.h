#pragma once

#include <map>

#include "kernels/cuda/convolution.h"
#include "kernels/cuda/cudnn/loader.h"

namespace trainbench::gpu {

// A convolution in cuDNN's terms. Making them needs no handle, and so no GPU.
struct ConvDescriptors {
  // Throws Unsupported for a shape that cuDNN cannot describe.
  ConvDescriptors(const Conv& conv, Math math, Layout layout);

  CudnnOwned<cudnnTensorDescriptor_t> x;  // also dx
  CudnnOwned<cudnnFilterDescriptor_t> w;  // also dw
  CudnnOwned<cudnnTensorDescriptor_t> y;  // also dy
  // None is ever changed, so each pass may use the one that suits it.
  std::map<MathType, CudnnOwned<cudnnConvolutionDescriptor_t>> operations;
};

}  // namespace trainbench::gpu
