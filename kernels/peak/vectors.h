#pragma once

// Vectors of floats, in which `vector + float` and `vector += vector` work lane by lane.

#if defined(_MSC_VER) && defined(_M_X64)

#include <immintrin.h>
#include <isa_availability.h>

// The C runtime's finding, which its own vectorised functions go by.
extern "C" int __isa_available;

#define TRAINBENCH_INLINED __forceinline

namespace trainbench {

// MSVC has no vector types with operators, but takes every intrinsic under any flags.
#define TRAINBENCH_FLOATS(Floats, Lanes, prefix, multiply_add)                            \
  struct Floats {                                                                         \
    Lanes lanes;                                                                          \
    void operator+=(const Floats& other) { lanes = prefix##_add_ps(lanes, other.lanes); } \
    Floats operator+(float each) const {                                                  \
      return {prefix##_add_ps(lanes, prefix##_set1_ps(each))};                            \
    }                                                                                     \
  };                                                                                      \
  TRAINBENCH_INLINED void add_product(Floats& value, const Floats& factor) {              \
    value.lanes = multiply_add(value.lanes, factor.lanes, value.lanes);                   \
  }

TRAINBENCH_INLINED __m128 multiply_then_add(__m128 a, __m128 b, __m128 c) {
  return _mm_add_ps(_mm_mul_ps(a, b), c);
}

TRAINBENCH_FLOATS(Floats4, __m128, _mm, multiply_then_add)
TRAINBENCH_FLOATS(Floats8, __m256, _mm256, _mm256_fmadd_ps)
TRAINBENCH_FLOATS(Floats16, __m512, _mm512, _mm512_fmadd_ps)

}  // namespace trainbench

#else

#define TRAINBENCH_INLINED [[gnu::always_inline]] inline

namespace trainbench {

using Floats4 = float __attribute__((vector_size(16)));
using Floats8 = float __attribute__((vector_size(32)));
using Floats16 = float __attribute__((vector_size(64)));

template <class Vector>
TRAINBENCH_INLINED void add_product(Vector& value, const Vector& factor) {
  value += value * factor;
}

}  // namespace trainbench

#endif
