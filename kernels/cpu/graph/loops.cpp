#include "kernels/cpu/graph/loops.h"

#include "kernels/cpu/graph/exponential.h"
#include "kernels/cpu/vectorised.h"

namespace trainbench::graph {

void add_values(const float* a, const float* b, Index count, float* y) {
  vectorised([=] {
#pragma omp simd
    for (Index i = 0; i < count; ++i) y[i] = a[i] + b[i];
  });
}

void multiply_values(const float* a, const float* b, Index count, float* y) {
  vectorised([=] {
#pragma omp simd
    for (Index i = 0; i < count; ++i) y[i] = a[i] * b[i];
  });
}

void scale_values(const float* x, float factor, Index count, float* y) {
  vectorised([=] {
#pragma omp simd
    for (Index i = 0; i < count; ++i) y[i] = factor * x[i];
  });
}

float scaled_softmax(const float* x, float factor, Index count, float* y) {
  return vectorised([=] {
    float largest = x[0];
#ifndef _MSC_VER  // which has no such reduction
#pragma omp simd reduction(max : largest)
#endif
    for (Index i = 0; i < count; ++i) largest = x[i] > largest ? x[i] : largest;
    constexpr Index block = 2048;  // short enough for a float sum
    double total = 0;
    for (Index begin = 0; begin < count; begin += block) {
      const Index end = std::min(begin + block, count);
      float sum = 0;
#ifndef _MSC_VER  // which would assume that nothing is NaN
#pragma omp simd reduction(+ : sum)
#endif
      for (Index i = begin; i < end; ++i) {
        const float below = x[i] - largest;
        y[i] = exp_of_negative(below);
        sum += y[i] + 0 * below;  // NaN stays NaN
      }
      total += sum;
    }
    const auto scale = static_cast<float>(factor / total);
#pragma omp simd
    for (Index i = 0; i < count; ++i) y[i] *= scale;
    return largest + static_cast<float>(std::log(total));
  });
}

void softmax_gradient(const float* softmax, float factor, Index count, float* gradient) {
  vectorised([=] {
    float mean = 0;
#pragma omp simd reduction(+ : mean)
    for (Index i = 0; i < count; ++i) mean += softmax[i] * gradient[i];
#pragma omp simd
    for (Index i = 0; i < count; ++i) gradient[i] = factor * softmax[i] * (gradient[i] - mean);
  });
}

void sgd_steps(UpdateFactors factors, float clip_scale, const FlatState& state, Index begin,
               Index end) {
  vectorised([=, &state] {
    const float* gradient = state.gradient.floats();
    const float* parameters = state.parameters.floats();
    const float* firsts = state.moments[0].floats();
    float* new_parameters = state.new_parameters.floats();
    float* new_firsts = state.new_moments[0].floats();
#pragma omp simd
    for (Index i = begin; i < end; ++i) {
      float first = firsts[i];
      new_parameters[i] = factors.sgd(clip_scale * gradient[i], parameters[i], first);
      new_firsts[i] = first;
    }
  });
}

void adam_steps(UpdateFactors factors, float clip_scale, const FlatState& state, Index begin,
                Index end) {
  vectorised([=, &state] {
    const float* gradient = state.gradient.floats();
    const float* parameters = state.parameters.floats();
    const float* firsts = state.moments[0].floats();
    const float* seconds = state.moments[1].floats();
    float* new_parameters = state.new_parameters.floats();
    float* new_firsts = state.new_moments[0].floats();
    float* new_seconds = state.new_moments[1].floats();
#pragma omp simd
    for (Index i = begin; i < end; ++i) {
      float first = firsts[i];
      float second = seconds[i];
      new_parameters[i] = factors.adam(clip_scale * gradient[i], parameters[i], first, second);
      new_firsts[i] = first;
      new_seconds[i] = second;
    }
  });
}

}  // namespace trainbench::graph
