#pragma once

#include <array>

namespace trainbench {

// The precision of the products' operands. Inputs and outputs are float32 in every mode.
enum class Math { f32, tf32, bf16 };

inline constexpr std::array math_names{"f32", "tf32", "bf16"};

}  // namespace trainbench
