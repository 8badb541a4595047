#pragma once

#include <cstddef>

namespace trainbench {

// Loops that saturate one core, in the CPU's widest instruction set. Their results mean nothing,
// but must be used so that the work is not optimised away.
struct PeakLoops {
  const char* isa;
  double flops_per_step;
  float (*multiply_add)(long steps, float start);
  float (*read)(const float* data, std::size_t count);  // `count` is a multiple of 256
};

PeakLoops best_peak_loops();

}  // namespace trainbench
