#pragma once

// Plain loops, compiled for each width of vector and chosen at run time. MSVC cannot do that, and
// has them in the width of its flags.

#include <algorithm>

namespace trainbench {

enum class VectorWidth { baseline, avx2, avx512 };

// The widest that the CPU has. A back end that stands for a narrower one lowers it at its start.
extern VectorWidth loop_width;

inline void limit_loops_to(VectorWidth width) { loop_width = std::min(loop_width, width); }

#ifdef __x86_64__
template <class Loop>
[[gnu::flatten, gnu::target("avx2,fma")]] auto run_with_avx2(Loop loop) {
  return loop();
}

template <class Loop>
[[gnu::flatten, gnu::target("avx512f,avx512dq,avx512vl,avx512bw,fma")]] auto run_with_avx512(
    Loop loop) {
  return loop();
}
#endif

// Only what the compiler can inline into `loop` gains the wider vectors.
template <class Loop>
auto vectorised(Loop loop) {
#ifdef __x86_64__
  if (loop_width == VectorWidth::avx512) return run_with_avx512(loop);
  if (loop_width == VectorWidth::avx2) return run_with_avx2(loop);
#endif
  return loop();
}

}  // namespace trainbench
