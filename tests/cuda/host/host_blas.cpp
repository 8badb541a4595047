#include "tests/cuda/host/host_blas.h"

#include <gtest/gtest.h>

#include <bit>
#include <vector>

#include "kernels/cuda/device_code/convert.h"

namespace trainbench::gpu {
namespace {

// `count` vectors of `length`, one after the other, from a matrix whose columns or rows they are.
std::vector<float> gather_vectors(const void* matrix, Index leading, bool in_columns, Index count,
                                  Index length, Math math) {
  EXPECT_GE(leading, in_columns ? length : count);
  std::vector<float> vectors(count * length);
  float* next = vectors.data();
  for (Index vector = 0; vector < count; ++vector) {
    for (Index i = 0; i < length; ++i) {
      *next++ =
          load_operand(matrix, in_columns ? vector * leading + i : i * leading + vector, math);
    }
  }
  return vectors;
}

}  // namespace

float load_operand(const void* data, Index index, Math math) {
  if (math == Math::bf16) return from_bf16(static_cast<const std::uint16_t*>(data)[index]);
  const float value = static_cast<const float*>(data)[index];
  if (math == Math::f32) return value;
  constexpr std::uint32_t dropped_bits = (1 << 13) - 1;
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) & ~dropped_bits);
}

void store_result(void* data, Index index, Math math, double value) {
  if (math == Math::bf16) {
    static_cast<std::uint16_t*>(data)[index] = to_bf16(static_cast<float>(value));
  } else {
    static_cast<float*>(data)[index] = static_cast<float>(value);
  }
}

void host_multiply(const Product& product) {
  const auto& [transpose_a, transpose_b, m, n, k, a, lda, b, ldb, c, ldc, math] = product;
  ASSERT_TRUE(m > 0 && n > 0 && k > 0 && ldc >= m);
  for (const void* matrix : {a, b, static_cast<const void*>(c)}) {
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(matrix) % 256, 0) << "cuBLAS would be slower";
  }
  const std::vector<float> rows = gather_vectors(a, lda, transpose_a, m, k, math);
  const std::vector<float> columns = gather_vectors(b, ldb, !transpose_b, n, k, math);
  for (Index column = 0; column < n; ++column) {
    for (Index row = 0; row < m; ++row) {
      const float* left = &rows[row * k];
      const float* right = &columns[column * k];
      double total = 0;
      for (Index i = 0; i < k; ++i) total += static_cast<double>(left[i]) * right[i];
      store_result(c, column * ldc + row, math, total);
    }
  }
}

}  // namespace trainbench::gpu
