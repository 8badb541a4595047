#pragma once

#include "kernels/cuda/product.h"

namespace trainbench::gpu {

// An operand's element as the mode's arithmetic sees it, and a result as the mode stores it.
float load_operand(const void* data, Index index, Math math);
void store_result(void* data, Index index, Math math, double value);

// A column-major GEMM by the definition, with BLAS's rules for its arguments.
void host_multiply(const Product& product);

}  // namespace trainbench::gpu
