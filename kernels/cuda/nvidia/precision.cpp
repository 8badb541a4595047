#include "kernels/cuda/nvidia/precision.h"

#include "kernels/backend.h"

namespace trainbench::gpu {

void require_precision(Math math, int capability_major, std::string_view tf32_override) {
  if (math != Math::f32 && capability_major < 8) {
    throw Unsupported("tf32 and bf16 need a GPU of compute capability 8.0 or later");
  }
  if (math == Math::tf32 && tf32_override == "0") {
    throw Unsupported("NVIDIA_TF32_OVERRIDE=0 turns TF32 off; unset it");
  }
}

}  // namespace trainbench::gpu
