#include "kernels/peak/fma_loop.h"

#include <array>
#include <cstring>
#include <utility>

#include "kernels/peak/vectors.h"

namespace trainbench {
namespace {

// As many independent chains as the registers hold. The units' latency alone asks for 8 to 10 (a
// Xeon's second AVX-512 unit takes 6 cycles), but with few to spare every uneven choice of a unit
// leaves the other idle, and a product with 24 or more sums would pass the probe.
#ifdef __aarch64__
template <class Vector>
constexpr int chains = 28;
#else
template <class Vector>
constexpr int chains = sizeof(Vector) == 64 ? 28 : 14;
#endif

template <class Vector, std::size_t count>
TRAINBENCH_INLINED float sum_of_lanes(const Vector (&vectors)[count]) {
  float sum = 0;
  for (const Vector& vector : vectors) {
    std::array<float, sizeof(Vector) / sizeof(float)> lanes{};
    std::memcpy(lanes.data(), &vector, sizeof vector);
    for (const float lane : lanes) sum += lane;
  }
  return sum;
}

// Written out by the pack, so that every compiler keeps the chains in registers.
template <class Vector, std::size_t... chain>
TRAINBENCH_INLINED float multiply_add_chains(long steps, float start,
                                             std::index_sequence<chain...> /*all*/) {
  Vector values[]{Vector{} + (start + chain)...};
  // x + x * tiny stays a normal number, and has the accumulating form of every FMA instruction.
  const Vector tiny = Vector{} + start * 1e-9F;
  for (long step = 0; step < steps; ++step) (add_product(values[chain], tiny), ...);
  const Vector ends[]{values[chain]...};
  return sum_of_lanes(ends);
}

template <class Vector>
TRAINBENCH_INLINED float read_all(const float* data, std::size_t count) {
  constexpr std::size_t lanes = sizeof(Vector) / sizeof(float);
  Vector sums[4] = {};
  for (const float* end = data + count; data != end;) {
    for (Vector& sum : sums) {
      Vector loaded;
      std::memcpy(&loaded, data, sizeof loaded);
      sum += loaded;
      data += lanes;
    }
  }
  return sum_of_lanes(sums);
}

// The same source, compiled for one instruction set.
#define TRAINBENCH_PEAK_LOOPS(name, Vector, ...)                                          \
  PeakLoops {                                                                             \
    name, 2.0 * chains<Vector> * sizeof(Vector) / sizeof(float),                          \
        [](long steps, float start) __VA_ARGS__ {                                         \
          return multiply_add_chains<Vector>(steps, start,                                \
                                             std::make_index_sequence<chains<Vector>>()); \
        },                                                                                \
        [](const float* data, std::size_t count)                                          \
            __VA_ARGS__ { return read_all<Vector>(data, count); }                         \
  }

}  // namespace

PeakLoops best_peak_loops() {
#if defined(_MSC_VER) && defined(_M_X64)
  if (__isa_available >= __ISA_AVAILABLE_AVX512)
    return TRAINBENCH_PEAK_LOOPS("AVX-512", Floats16, );
  if (__isa_available >= __ISA_AVAILABLE_AVX2) return TRAINBENCH_PEAK_LOOPS("AVX2", Floats8, );
#elif defined(__x86_64__)
  if (__builtin_cpu_supports("avx512f")) {
    return TRAINBENCH_PEAK_LOOPS("AVX-512", Floats16, __attribute__((target("avx512f"))));
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return TRAINBENCH_PEAK_LOOPS("AVX2", Floats8, __attribute__((target("avx2,fma"))));
  }
  if (__builtin_cpu_supports("avx")) {
    return TRAINBENCH_PEAK_LOOPS("AVX", Floats8, __attribute__((target("avx"))));
  }
#endif
#ifdef __aarch64__
  return TRAINBENCH_PEAK_LOOPS("NEON", Floats4, );
#else
  return TRAINBENCH_PEAK_LOOPS("128-bit vectors", Floats4, );
#endif
}

}  // namespace trainbench
