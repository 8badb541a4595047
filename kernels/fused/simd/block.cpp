#include <utility>

#include "kernels/cpu/buffer.h"
#include "kernels/fused/simd/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/fused/simd/block.cpp"
#include <hwy/foreach_target.h>

#include "kernels/fused/simd/block-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trainbench::fused::HWY_NAMESPACE {

template <Use use, bool in_segments, int rows, int vectors>
void multiply_block(const Block& block) {
  Vector sums[rows][vectors];
#pragma GCC unroll 8
  for (int row = 0; row < rows; ++row) {
#pragma GCC unroll 8
    for (int at = 0; at < vectors; ++at) sums[row][at] = splat(0);
    // The results' place is often far away, and there is the whole product's time to fetch it.
    for (Index at = vectors * lanes - 1; at >= 0; at -= cache_line_floats) {
      hwy::Prefetch(block.c + row * block.c_stride + at);
    }
  }

  const Index row_step = use == Use::weight_gradient ? 1 : block.a_stride;
  const Index a_step = use == Use::weight_gradient ? block.a_stride : 1;
  const Index b_step = use == Use::weight_gradient ? block.b_stride : vectors * lanes;
  Index segment = 0;
  do {
    const float* a = block.a + segment * block.a_segment_step;
    const float* b = block.b + segment * block.b_segment_step;
    const float* const b_end = b + block.depth * b_step;
#pragma GCC unroll 4
    do {
      Vector right[vectors];
#pragma GCC unroll 8
      for (int at = 0; at < vectors; ++at) right[at] = load(b + at * lanes);
#pragma GCC unroll 8
      for (int row = 0; row < rows; ++row) {
        const Vector left = splat(a[row * row_step]);
#pragma GCC unroll 8
        for (int at = 0; at < vectors; ++at)
          sums[row][at] = hn::MulAdd(left, right[at], sums[row][at]);
      }
      a += a_step;
      b += b_step;
    } while (b != b_end);
  } while (in_segments && ++segment < block.segments);

  const Block end = block;  // a copy, since a vector store may alias anything
#pragma GCC unroll 8
  for (int at = 0; at < vectors; ++at) {
    Vector column_sum = splat(0);
#pragma GCC unroll 8
    for (int row = 0; row < rows; ++row) {
      float* c = end.c + row * end.c_stride + at * lanes;
      if constexpr (use == Use::input_gradient) {
        const Vector gradient = hn::Mul(sums[row][at], load(c));
        store(gradient, c);
        column_sum = hn::Add(column_sum, gradient);
      } else {
        store(hn::Add(sums[row][at], load(end.side + row * end.side_stride + at * lanes)), c);
      }
    }
    if constexpr (use == Use::input_gradient) {
      store(hn::Add(column_sum, load(end.column_sums + at * lanes)), end.column_sums + at * lanes);
    }
  }
}

template <Use use, bool in_segments = false, int... shape>
constexpr BlockKernels kernels_for(std::integer_sequence<int, shape...> /*shapes*/) {
  return {&multiply_block<use, in_segments, shape % block_rows + 1, shape / block_rows + 1>...};
}

constexpr auto shapes = std::make_integer_sequence<int, block_rows * block_vectors>();
const std::array<BlockKernels, 3> block_kernels{kernels_for<Use::forward>(shapes),
                                                kernels_for<Use::input_gradient>(shapes),
                                                kernels_for<Use::weight_gradient>(shapes)};
const std::array<BlockKernels, 2> segment_kernels{kernels_for<Use::forward, true>(shapes),
                                                  kernels_for<Use::weight_gradient, true>(shapes)};

}  // namespace trainbench::fused::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
