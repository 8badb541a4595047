#pragma once

#include "workloads/gemm/gemm.h"

namespace trainbench::gpu {

// c = op(a) op(b) in BLAS's terms, which are column-major. With Math::bf16 all three hold bf16.
struct Product {
  bool transpose_a;
  bool transpose_b;
  int m;
  int n;
  int k;
  const void* a;
  int lda;
  const void* b;
  int ldb;
  void* c;
  int ldc;
  Math math;
};

// A row-major matrix read as column-major is its transpose, and the transpose of a b is the product
// of the transposes in reverse. So the operands change places, and each leading dimension is the
// length of a stored row.
inline Product row_major(const Gemm& gemm, const void* a, const void* b, void* c, Math math) {
  const int m = static_cast<int>(gemm.m);
  const int n = static_cast<int>(gemm.n);
  const int k = static_cast<int>(gemm.k);
  return {.transpose_a = gemm.transpose_b,
          .transpose_b = gemm.transpose_a,
          .m = n,
          .n = m,
          .k = k,
          .a = b,
          .lda = gemm.transpose_b ? k : n,
          .b = a,
          .ldb = gemm.transpose_a ? m : k,
          .c = c,
          .ldc = n,
          .math = math};
}

}  // namespace trainbench::gpu
