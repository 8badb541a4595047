// Included once for each instruction set.
#if defined(TRAINBENCH_FUSED_VECTOR_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TRAINBENCH_FUSED_VECTOR_INL_H
#undef TRAINBENCH_FUSED_VECTOR_INL_H
#else
#define TRAINBENCH_FUSED_VECTOR_INL_H
#endif

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include "workloads/tensor.h"

HWY_BEFORE_NAMESPACE();
namespace trainbench::fused::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
using Vector = hn::Vec<Floats>;
inline constexpr Floats floats;
inline constexpr Index lanes = hn::MaxLanes(floats);

// A block's sums fill three quarters of the vector registers, and operands take the rest.
inline constexpr int block_rows = 6;
inline constexpr int block_vectors = lanes == 16 || HWY_ARCH_ARM_A64 ? 4 : 2;
inline constexpr Index block_columns = block_vectors * lanes;

HWY_INLINE Vector splat(float value) { return hn::Set(floats, value); }
HWY_INLINE Vector load(const float* from) { return hn::LoadU(floats, from); }
HWY_INLINE void store(Vector vector, float* to) { hn::StoreU(vector, floats, to); }

}  // namespace trainbench::fused::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
