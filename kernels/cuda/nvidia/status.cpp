#include "kernels/cuda/nvidia/status.h"

#include <fmt/format.h>

#include "kernels/cuda/device.h"

namespace trainbench::gpu {
namespace {

std::string describe_status(cudaError_t status) {
  return fmt::format("{} (CUDA error {})", cudaGetErrorString(status), static_cast<int>(status));
}

}  // namespace

void check(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  // Clears the error, unless it is sticky, so that no library takes it for its own.
  static_cast<void>(cudaGetLastError());
  throw DeviceError(fmt::format("{}: {}", call, describe_status(status)));
}

void check(cublasStatus_t status, const char* call) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw DeviceError(fmt::format("{}: {}", call, cublasGetStatusName(status)));
}

std::string cuda_version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

std::string explain_no_device(cudaError_t status, int driver_version, int runtime_version) {
  switch (status) {
    case cudaErrorInsufficientDriver:
      if (driver_version == 0) {
        return "no NVIDIA driver is installed; install one, or start the container with --gpus all";
      }
      return fmt::format(
          "the NVIDIA driver supports CUDA up to {0}, and this build needs {1}; update the driver, "
          "or build with BENCH_CUDA={0}",
          cuda_version_text(driver_version), runtime_version / 1000);
    case cudaErrorStubLibrary:
      return "the toolkit's stub libcuda was loaded in place of a driver; take its stubs folder "
             "off LD_LIBRARY_PATH";
    case cudaErrorNoDevice:
      return "the NVIDIA driver sees no GPU; check nvidia-smi, and that CUDA_VISIBLE_DEVICES does "
             "not hide it";
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorInvalidDeviceFunction:
    case cudaErrorUnsupportedPtxVersion:
      return "this build has no code that this GPU and driver can run; add the GPU's compute "
             "capability to CMAKE_CUDA_ARCHITECTURES";
    case cudaErrorDevicesUnavailable:
    case cudaErrorMemoryAllocation:
      return "the GPU is taken or full; see nvidia-smi, or choose another with --device. In "
             "exclusive compute mode, only one CUDA back end can run at a time";
    default:
      return fmt::format("CUDA does not start: {}; run `bench doctor`", describe_status(status));
  }
}

}  // namespace trainbench::gpu
