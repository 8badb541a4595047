#pragma once

#include <cstdint>
#include <cstring>

#include "kernels/cuda/device_code/block.h"

namespace trainbench::gpu {

// Rounds to the nearest, ties to even. The inputs of a case are finite.
TRAINBENCH_DEVICE std::uint16_t to_bf16(float value) {
  std::uint32_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return static_cast<std::uint16_t>((bits + 0x7fff + ((bits >> 16) & 1)) >> 16);
}

TRAINBENCH_DEVICE float from_bf16(std::uint16_t half) {
  const std::uint32_t bits = static_cast<std::uint32_t>(half) << 16;
  float value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

// Between a case's float32 tensor [outer, channels, pixels] and the form that a library works on,
// [outer, pixels, channels]. With one channel the order stays.
struct Convert {
  float* plain;
  void* stored;
  Index elements;
  Index channels;
  Index pixels;
  bool bf16;
  bool to_plain;

  Index blocks() const { return blocks_for(elements); }

  template <class Block>
  TRAINBENCH_DEVICE void operator()(const Block& block) const {
    auto* const halves = static_cast<std::uint16_t*>(stored);
    auto* const floats = static_cast<float*>(stored);
    for_each(block, grid_share(block, elements), [&](Index i) {
      const Index plane = i / pixels;
      const Index place = (plane / channels * pixels + i % pixels) * channels + plane % channels;
      if (to_plain) {
        plain[i] = bf16 ? from_bf16(halves[place]) : floats[place];
      } else if (bf16) {
        halves[place] = to_bf16(plain[i]);
      } else {
        floats[place] = plain[i];
      }
    });
  }
};

}  // namespace trainbench::gpu
