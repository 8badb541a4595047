#pragma once

#include <cudnn.h>

#include <memory>
#include <type_traits>

namespace trainbench::gpu {

// Loads the library on first use. Throws Unsupported if it or the function is missing.
void* cudnn_function(const char* name);

// Throws DeviceError.
void check_cudnn(cudnnStatus_t status, const char* call);

// The function, with the type that the header gives it.
#define TRAINBENCH_CUDNN(name)                                                               \
  ([] {                                                                                      \
    static const auto function = reinterpret_cast<decltype(&(name))>(cudnn_function(#name)); \
    return function;                                                                         \
  }())

#define TRAINBENCH_CUDNN_CHECKED(name, ...) check_cudnn(TRAINBENCH_CUDNN(name)(__VA_ARGS__), #name)

template <class Handle>
using CudnnOwned = std::shared_ptr<std::remove_pointer_t<Handle>>;

template <class Handle>
CudnnOwned<Handle> create_owned(cudnnStatus_t (*create)(Handle*), cudnnStatus_t (*destroy)(Handle),
                                const char* what) {
  Handle handle = nullptr;
  check_cudnn(create(&handle), what);
  return {handle, destroy};
}

// TRAINBENCH_CUDNN_CREATE(FilterDescriptor) owns a new cudnnFilterDescriptor_t.
#define TRAINBENCH_CUDNN_CREATE(kind)                                                     \
  create_owned(TRAINBENCH_CUDNN(cudnnCreate##kind), TRAINBENCH_CUDNN(cudnnDestroy##kind), \
               "cudnnCreate" #kind)

}  // namespace trainbench::gpu
