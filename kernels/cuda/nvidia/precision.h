#pragma once

#include <string_view>

#include "workloads/math_mode.h"

namespace trainbench::gpu {

// Throws Unsupported where NVIDIA's libraries would quietly compute in another precision than the
// case's. `tf32_override` is NVIDIA_TF32_OVERRIDE, or empty.
void require_precision(Math math, int capability_major, std::string_view tf32_override);

}  // namespace trainbench::gpu
