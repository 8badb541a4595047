#pragma once

#include <cstdlib>

#include "kernels/cuda/nvidia/cuda_device.h"

namespace trainbench::gpu {

// gpu-check passes its own --device on.
inline int chosen_gpu() {
  const char* number = std::getenv("TRAINBENCH_DEVICE");
  return number == nullptr ? 0 : std::stoi(number);
}

inline std::unique_ptr<Device> make_real_device(bool graphs, Ranks& ranks) {
  start_cuda(chosen_gpu(), ranks);
  return make_cuda_device(graphs, ranks);
}

}  // namespace trainbench::gpu
