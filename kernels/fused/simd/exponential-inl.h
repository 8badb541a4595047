// No guard: a source file includes it once for each instruction set.

#include <array>
#include <numbers>

#include "kernels/fused/simd/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trainbench::fused::HWY_NAMESPACE {

// An activation is one long chain of dependent instructions, too long for the CPU to overlap with
// the next by itself. So each step is written for several vectors at once.
inline constexpr int chains = 4;
// Not std::array, whose constructor GCC compiles for the baseline, and so refuses on Arm.
using Chains = Vector[chains];
#undef TRAINBENCH_EACH_CHAIN
#define TRAINBENCH_EACH_CHAIN _Pragma("GCC unroll 8") for (int i = 0; i < chains; ++i)

// exp(x) - 1 to float32's precision, also near zero. Beyond
// ±80 it is that of ±80, where every activation is flat.
HWY_INLINE void exp_minus_one(Chains& x) {
  // x = n ln 2 + r. Adding this rounds n to a whole number, with the exponent of 2^n in the low
  // bits.
  const Vector shifter = splat(0x1.8p23F + 127);
  // A minimax fit of (exp(r) - 1 - r) / r^2 for |r| <= ln 2 / 2; the relative error is 1.4e-8.
  constexpr std::array fit{0.00138825202F, 0.00836651408F, 0.0416671997F, 0.166665437F,
                           0.499999982F};
  Chains n;
  Chains series;
  // In this order, x86 passes NaN on.
  // NOLINTNEXTLINE(modernize-loop-convert): the macro serves loops over several arrays too
  TRAINBENCH_EACH_CHAIN x[i] = hn::Min(splat(80), hn::Max(splat(-80), x[i]));
  TRAINBENCH_EACH_CHAIN n[i] = hn::MulAdd(x[i], splat(std::numbers::log2e_v<float>), shifter);
  TRAINBENCH_EACH_CHAIN {
    x[i] = hn::NegMulAdd(hn::Sub(n[i], shifter), splat(std::numbers::ln2_v<float>), x[i]);
    series[i] = splat(fit[0]);
  }
#pragma GCC unroll 8
  for (std::size_t term = 1; term < fit.size(); ++term) {
    TRAINBENCH_EACH_CHAIN series[i] = hn::MulAdd(x[i], series[i], splat(fit[term]));
  }
  TRAINBENCH_EACH_CHAIN x[i] = hn::MulAdd(hn::Mul(x[i], x[i]), series[i], x[i]);
  TRAINBENCH_EACH_CHAIN {
    const Vector power =
        hn::BitCast(floats, hn::ShiftLeft<23>(hn::BitCast(hn::RebindToSigned<Floats>(), n[i])));
    x[i] = hn::MulAdd(power, x[i], hn::Sub(power, splat(1)));
  }
}

}  // namespace trainbench::fused::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
