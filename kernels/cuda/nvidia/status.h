#pragma once

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include <memory>
#include <string>
#include <type_traits>

namespace trainbench::gpu {

// Throw DeviceError, with the name of the call.
void check(cudaError_t status, const char* call);
void check(cublasStatus_t status, const char* call);

#define TRAINBENCH_CHECKED(function, ...) ::trainbench::gpu::check(function(__VA_ARGS__), #function)

// "13.0" for 13000.
std::string cuda_version_text(int version);

// The cause and the fix, for a status that shows that no device can be used. `driver_version` is
// the newest CUDA that the driver supports, and 0 with no driver.
std::string explain_no_device(cudaError_t status, int driver_version, int runtime_version);

// A destructor has no way to report, and a fault that matters shows in the next call anyway.
template <auto Destroy>
struct Destroyer {
  template <class Handle>
  void operator()(Handle handle) const {
    static_cast<void>(Destroy(handle));
  }
};

template <class Handle, auto Destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Destroy>>;

}  // namespace trainbench::gpu
