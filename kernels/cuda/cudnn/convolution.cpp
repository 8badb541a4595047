// The three passes through cuDNN's legacy API, which cuDNN 8.9 and 9 share.

#include <fmt/format.h>

#include "kernels/cuda/cudnn/descriptors.h"
#include "kernels/cuda/cudnn/start.h"
#include "kernels/cuda/device.h"

namespace trainbench::gpu {
namespace {

// Those that cuDNN implements: its forward "direct" and weight-gradient "winograd" are only names.
std::vector<Algorithm> named_algorithms(Pass pass) {
  if (pass == Pass::forward) {
    return {{"implicit_gemm", CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM},
            {"implicit_precomp_gemm", CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM},
            {"gemm", CUDNN_CONVOLUTION_FWD_ALGO_GEMM},
            {"fft", CUDNN_CONVOLUTION_FWD_ALGO_FFT},
            {"fft_tiling", CUDNN_CONVOLUTION_FWD_ALGO_FFT_TILING},
            {"winograd", CUDNN_CONVOLUTION_FWD_ALGO_WINOGRAD},
            {"winograd_nonfused", CUDNN_CONVOLUTION_FWD_ALGO_WINOGRAD_NONFUSED}};
  }
  if (pass == Pass::input_gradient) {
    return {{"algo_0", CUDNN_CONVOLUTION_BWD_DATA_ALGO_0},
            {"algo_1", CUDNN_CONVOLUTION_BWD_DATA_ALGO_1},
            {"fft", CUDNN_CONVOLUTION_BWD_DATA_ALGO_FFT},
            {"fft_tiling", CUDNN_CONVOLUTION_BWD_DATA_ALGO_FFT_TILING},
            {"winograd", CUDNN_CONVOLUTION_BWD_DATA_ALGO_WINOGRAD},
            {"winograd_nonfused", CUDNN_CONVOLUTION_BWD_DATA_ALGO_WINOGRAD_NONFUSED}};
  }
  return {{"algo_0", CUDNN_CONVOLUTION_BWD_FILTER_ALGO_0},
          {"algo_1", CUDNN_CONVOLUTION_BWD_FILTER_ALGO_1},
          {"algo_3", CUDNN_CONVOLUTION_BWD_FILTER_ALGO_3},
          {"fft", CUDNN_CONVOLUTION_BWD_FILTER_ALGO_FFT},
          {"fft_tiling", CUDNN_CONVOLUTION_BWD_FILTER_ALGO_FFT_TILING},
          {"winograd_nonfused", CUDNN_CONVOLUTION_BWD_FILTER_ALGO_WINOGRAD_NONFUSED}};
}

class CudnnConvolution final : public Convolution {
 public:
  CudnnConvolution(CudnnOwned<cudnnHandle_t> handle, const Conv& conv, Math math, Layout layout)
      : handle_(std::move(handle)), descriptors_(conv, math, layout) {}

  std::vector<Algorithm> algorithms(Pass pass) override {
    std::vector<Algorithm> all;
    for (Algorithm algorithm : named_algorithms(pass)) {
      for (const auto& [math_type, operation] : descriptors_.operations) {
        std::size_t bytes = 0;
        const cudnnStatus_t status = query_workspace(pass, algorithm.id, operation.get(), &bytes);
        algorithm.math_type = math_type;
        algorithm.workspace_bytes =
            status == CUDNN_STATUS_SUCCESS ? std::optional(bytes) : std::nullopt;
        all.push_back(algorithm);
      }
    }
    return all;
  }

  void run(Pass pass, const Algorithm& algorithm, const PassBuffers& buffers) override {
    // Floats for bf16 tensors too.
    const float alpha = 1;
    const float beta = 0;
    const auto& [x, w, y, operations] = descriptors_;
    auto* const operation = operations.at(algorithm.math_type).get();
    const std::size_t bytes = *algorithm.workspace_bytes;
    if (pass == Pass::forward) {
      TRAINBENCH_CUDNN_CHECKED(cudnnConvolutionForward, handle_.get(), &alpha, x.get(),
                               buffers.first, w.get(), buffers.second, operation,
                               cudnnConvolutionFwdAlgo_t(algorithm.id), buffers.workspace, bytes,
                               &beta, y.get(), buffers.output);
    } else if (pass == Pass::input_gradient) {
      TRAINBENCH_CUDNN_CHECKED(cudnnConvolutionBackwardData, handle_.get(), &alpha, w.get(),
                               buffers.second, y.get(), buffers.first, operation,
                               cudnnConvolutionBwdDataAlgo_t(algorithm.id), buffers.workspace,
                               bytes, &beta, x.get(), buffers.output);
    } else {
      TRAINBENCH_CUDNN_CHECKED(cudnnConvolutionBackwardFilter, handle_.get(), &alpha, x.get(),
                               buffers.first, y.get(), buffers.second, operation,
                               cudnnConvolutionBwdFilterAlgo_t(algorithm.id), buffers.workspace,
                               bytes, &beta, w.get(), buffers.output);
    }
  }

 private:
  // Fails for an algorithm that cannot do this shape, layout or precision.
  cudnnStatus_t query_workspace(Pass pass, int id, cudnnConvolutionDescriptor_t operation,
                                std::size_t* bytes) const {
    const auto& [x, w, y, operations] = descriptors_;
    if (pass == Pass::forward) {
      return TRAINBENCH_CUDNN(cudnnGetConvolutionForwardWorkspaceSize)(
          handle_.get(), x.get(), w.get(), operation, y.get(), cudnnConvolutionFwdAlgo_t(id),
          bytes);
    }
    if (pass == Pass::input_gradient) {
      return TRAINBENCH_CUDNN(cudnnGetConvolutionBackwardDataWorkspaceSize)(
          handle_.get(), w.get(), y.get(), operation, x.get(), cudnnConvolutionBwdDataAlgo_t(id),
          bytes);
    }
    return TRAINBENCH_CUDNN(cudnnGetConvolutionBackwardFilterWorkspaceSize)(
        handle_.get(), x.get(), y.get(), operation, w.get(), cudnnConvolutionBwdFilterAlgo_t(id),
        bytes);
  }

  CudnnOwned<cudnnHandle_t> handle_;
  ConvDescriptors descriptors_;
};

}  // namespace

ConvolutionMaker start_cudnn(cudaStream_t stream) {
  CudnnOwned<cudnnHandle_t> handle;
  try {
    handle = TRAINBENCH_CUDNN_CREATE();
  } catch (const DeviceError& error) {
    throw Unsupported(fmt::format("cuDNN does not start: {}; run `bench doctor`", error.what()));
  }
  TRAINBENCH_CUDNN_CHECKED(cudnnSetStream, handle.get(), stream);
  return [handle](const Conv& conv, Math math, Layout layout) {
    return std::make_unique<CudnnConvolution>(handle, conv, math, layout);
  };
}

}  // namespace trainbench::gpu
