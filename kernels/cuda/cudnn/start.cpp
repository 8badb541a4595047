#include "kernels/cuda/cudnn/start.h"

#include <fmt/format.h>

#include <array>

#include "kernels/cuda/cudnn/frontend.h"
#include "system/platform.h"
#include "system/process.h"
#include "system/shared_library.h"

namespace trainbench::gpu {
namespace {

SharedLibrary open_cudnn() {
  // The frontend would otherwise take the oldest runtime that it can find.
  set_default_variable("CUDNN_FRONTEND_CUDART_LIB_NAME",
                       nvidia_library("cudart", CUDART_VERSION / 1000).c_str());
  // Where the build found it, unless the loader's own path has one.
  SharedLibrary library(nvidia_library("cudnn", CUDNN_MAJOR), SharedLibrary::Loading::global);
  if (library) return library;
  throw Unsupported(fmt::format("{}; install cuDNN {}, or add its folder to {}", library.error(),
                                CUDNN_MAJOR, platform.library_path_variable));
}

void* cudnn_function(const char* name) {
  static const SharedLibrary library = open_cudnn();
  if (void* function = library.symbol(name)) return function;
  throw Unsupported(fmt::format("this cuDNN has no {}; run `bench doctor`", name));
}

// The function, with the type that the header gives it.
#define TRAINBENCH_CUDNN(name) reinterpret_cast<decltype(&(name))>(cudnn_function(#name))

void require_started(cudnnStatus_t status) {
  if (status == CUDNN_STATUS_SUCCESS) return;
  static_cast<void>(cudaGetLastError());
  throw Unsupported(fmt::format("cuDNN does not start: {}; run `bench doctor`",
                                TRAINBENCH_CUDNN(cudnnGetErrorString)(status)));
}

std::shared_ptr<cudnnContext> make_handle() {
  cudnnHandle_t handle = nullptr;
  require_started(TRAINBENCH_CUDNN(cudnnCreate)(&handle));
  return {handle, TRAINBENCH_CUDNN(cudnnDestroy)};
}

int cudnn_property(libraryPropertyType type) {
  int value = 0;
  require_started(TRAINBENCH_CUDNN(cudnnGetProperty)(type, &value));
  return value;
}

void require_descriptions() {
  const std::array loaded{cudnn_property(MAJOR_VERSION), cudnn_property(MINOR_VERSION)};
  if (std::min(loaded, std::array{CUDNN_MAJOR, CUDNN_MINOR}) < std::array{9, 8}) {
    throw Unsupported("cuDNN describes a GPU only from 9.8 on");
  }
}

}  // namespace

DnnMaker start_cudnn(cudaStream_t stream) {
  const std::shared_ptr<cudnnContext> handle = make_handle();
  require_started(TRAINBENCH_CUDNN(cudnnSetStream)(handle.get(), stream));
  return
      [handle](const DnnProblem& problem) { return make_dnn_operation(problem, {handle.get()}); };
}

std::string describe_current_gpu() {
  require_descriptions();
  return device_properties(make_handle().get());
}

DnnMaker start_cudnn_for(const std::string& properties, int capability) {
  require_descriptions();
  return [target = DnnTarget{nullptr, properties, capability}](const DnnProblem& problem) {
    return make_dnn_operation(problem, target);
  };
}

std::optional<Library> cudnn_library() {
  try {
    return Library{"cuDNN",
                   fmt::format("{}.{}.{}", cudnn_property(MAJOR_VERSION),
                               cudnn_property(MINOR_VERSION), cudnn_property(PATCH_LEVEL)),
                   library_path(cudnn_function("cudnnGetProperty"))};
  } catch (const Unsupported&) {
    return std::nullopt;  // each convolution's row will give the reason
  }
}

}  // namespace trainbench::gpu
