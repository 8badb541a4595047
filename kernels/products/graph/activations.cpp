// The library computes tanh and exp, a piece at a time. Plain loops do the arithmetic around them,
// while the piece is in the first cache, and compile much faster than an expression for each
// function.

#include "kernels/products/graph/activations.h"

#include <array>
#include <cmath>

#include "kernels/cpu/element_loop.h"
#include "kernels/products/library.h"

namespace trainbench::products {
namespace {

using graph::Function;

constexpr Index piece_floats = 1024;

template <class Formula>
void compute(Index count, float* result, Formula formula) {
  for_each_element(count, [=](Index i) { result[i] = formula(i); });
}

constexpr float gelu_linear = 0.7978845608F;  // sqrt(2 / pi)
constexpr float gelu_cubic = 0.044715F * gelu_linear;

// The normal distribution's mass below x, given exp(-x^2 / 2), within 1e-7. From Abramowitz and
// Stegun, 26.2.17.
float normal_mass(float x, float bell) {
  const float t = 1 / (1 + 0.2316419F * std::abs(x));
  const float series =
      t * (0.319381530F +
           t * (-0.356563782F + t * (1.781477937F + t * (-1.821255978F + t * 1.330274429F))));
  return 0.5F + std::copysign(0.5F - 0.5F * gelu_linear * bell * series, x);
}

// The tanh or exp that the function is made of.
void transcendental_part(Function function, const float* x, Index count, float* part) {
  switch (function) {
    case Function::relu:
    case Function::relu6:
      return;
    case Function::tanh:
      std::copy_n(x, count, part);
      return tanh_in_place(part, count);
    case Function::sigmoid:  // (1 + tanh(x / 2)) / 2, which is faster than logistic()
    case Function::silu:
      compute(count, part, [=](Index i) { return 0.5F * x[i]; });
      return tanh_in_place(part, count);
    case Function::gelu_tanh:
      compute(count, part,
              [=](Index i) { return x[i] * (gelu_linear + gelu_cubic * x[i] * x[i]); });
      return tanh_in_place(part, count);
    case Function::gelu:
      compute(count, part, [=](Index i) { return -0.5F * x[i] * x[i]; });
      return exp_in_place(part, count);
    case Function::elu:
      std::copy_n(x, count, part);
      return exp_in_place(part, count);
  }
}

float positive_part(float x) { return x < 0 ? 0.0F : x; }
float kept_if(bool condition, float value) { return condition ? value : 0.0F; }

void activate_piece(Function function, const float* x, const float* part, Index count, float* y) {
  switch (function) {
    case Function::relu:
      return compute(count, y, [=](Index i) { return positive_part(x[i]); });
    case Function::relu6:
      return compute(count, y, [=](Index i) { return positive_part(x[i] > 6 ? 6.0F : x[i]); });
    case Function::tanh:
      return compute(count, y, [=](Index i) { return part[i]; });
    case Function::sigmoid:
      return compute(count, y, [=](Index i) { return 0.5F + 0.5F * part[i]; });
    case Function::silu:
    case Function::gelu_tanh:
      return compute(count, y, [=](Index i) { return x[i] * (0.5F + 0.5F * part[i]); });
    case Function::gelu:
      return compute(count, y, [=](Index i) { return x[i] * normal_mass(x[i], part[i]); });
    case Function::elu:
      return compute(count, y, [=](Index i) { return positive_part(x[i]) + (part[i] - 1); });
  }
}

void gradient_piece(Function function, const float* dy, const float* saved, const float* part,
                    Index count, float* dx) {
  const float* x = saved;
  const float* y = saved;
  switch (function) {
    case Function::relu:
      return compute(count, dx, [=](Index i) { return kept_if(y[i] > 0, dy[i]); });
    case Function::relu6:
      return compute(count, dx, [=](Index i) { return kept_if(y[i] * (6 - y[i]) > 0, dy[i]); });
    case Function::tanh:
      return compute(count, dx, [=](Index i) { return dy[i] * (1 - y[i] * y[i]); });
    case Function::sigmoid:
      return compute(count, dx, [=](Index i) { return dy[i] * y[i] * (1 - y[i]); });
    case Function::silu:
      return compute(count, dx, [=](Index i) {
        return dy[i] * (0.5F + 0.5F * part[i]) * (1 + x[i] * (0.5F - 0.5F * part[i]));
      });
    case Function::gelu_tanh:
      return compute(count, dx, [=](Index i) {
        const float inner_slope = gelu_linear + 3 * gelu_cubic * x[i] * x[i];
        return dy[i] * (0.5F + 0.5F * part[i]) * (1 + x[i] * inner_slope * (1 - part[i]));
      });
    case Function::gelu:
      return compute(count, dx, [=](Index i) {
        return dy[i] * (normal_mass(x[i], part[i]) + 0.5F * gelu_linear * x[i] * part[i]);
      });
    case Function::elu:
      return compute(count, dx,
                     [=](Index i) { return dy[i] * (1 + 0.5F * (y[i] - std::abs(y[i]))); });
  }
}

}  // namespace

void activate(Function function, const float* x, Index count, float* y) {
  alignas(64) std::array<float, piece_floats> part;
  for (Index at = 0; at < count; at += piece_floats) {
    const Index size = std::min(piece_floats, count - at);
    transcendental_part(function, x + at, size, part.data());
    activate_piece(function, x + at, part.data(), size, y + at);
  }
}

void activation_gradient(Function function, const float* dy, const float* saved, Index count,
                         float* dx) {
  alignas(64) std::array<float, piece_floats> part;
  for (Index at = 0; at < count; at += piece_floats) {
    const Index size = std::min(piece_floats, count - at);
    if (derives_from_input(function)) transcendental_part(function, saved + at, size, part.data());
    gradient_piece(function, dy + at, saved + at, part.data(), size, dx + at);
  }
}

}  // namespace trainbench::products
