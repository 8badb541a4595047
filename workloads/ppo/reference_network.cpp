#include "workloads/ppo/reference_network.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace trainbench {
namespace {

struct Activated {
  double value;
  double slope;
};

Activated activate(Activation activation, double z, double relu_band) {
  switch (activation) {
    case Activation::tanh: {
      const double value = std::tanh(z);
      return {value, 1 - value * value};
    }
    case Activation::relu:
      return {std::max(z, 0.0), (z > 0) != (std::abs(z) < relu_band) ? 1.0 : 0.0};
    case Activation::elu:
      return z > 0 ? Activated{z, 1} : Activated{std::expm1(z), std::exp(z)};
    case Activation::swish:
      break;
  }
  const double sigmoid = 1 / (1 + std::exp(-z));
  return {z * sigmoid, sigmoid + z * sigmoid * (1 - sigmoid)};
}

double squared_row_norm(const Matrix& matrix, Index row) {
  const double* first = &matrix(row, 0);
  return std::inner_product(first, first + matrix.columns, first, 0.0);
}

}  // namespace

ReferenceParameters reference_parameters(const Ppo& ppo, const Tensors& tensors) {
  ReferenceParameters parameters;
  for (const auto& [name, shape] : ppo.parameter_shapes()) {
    const Index rows = shape.size() == 2 ? shape[0] : 1;
    parameters[name] = {Matrix(rows, shape.back(), project(tensors.at(name), {})),
                        Matrix(rows, shape.back())};
  }
  return parameters;
}

ReferenceNetwork::ReferenceNetwork(const Ppo& ppo, Role role, ReferenceParameters& parameters,
                                   const Disturbance& disturbance)
    : activation_(ppo.activation), disturbance_(disturbance) {
  for (std::size_t layer = 0; layer <= ppo.hidden.size(); ++layer) {
    ReferenceParameter& weight = parameters.at(weight_name(role, layer));
    const Matrix weights = rounded(weight.value);
    layers_.push_back(
        {&weight, &parameters.at(bias_name(role, layer)), weights, transposed(weights)});
  }
}

Matrix ReferenceNetwork::rounded(Matrix operand) const {
  if (disturbance_.round_operand != nullptr) {
    std::ranges::transform(operand.data, operand.data.begin(), disturbance_.round_operand);
  }
  return operand;
}

const Matrix& ReferenceNetwork::forward(const Matrix& inputs) {
  Matrix values = inputs;
  for (Layer& layer : layers_) {
    layer.inputs = rounded(std::move(values));
    layer.sums = Matrix(inputs.rows, layer.weights.rows);
    for (Index row = 0; row < inputs.rows; ++row) {
      std::ranges::copy(layer.bias->value.data, &layer.sums(row, 0));
    }
    add_product(layer.inputs, layer.transposed_weights, layer.sums);
    values = layer.slopes = layer.sums;
    if (&layer == &layers_.back()) break;
    for (std::size_t i = 0; i < values.data.size(); ++i) {
      const Activated unit = activate(activation_, values.data[i], disturbance_.relu_band);
      values.data[i] = unit.value;
      layer.slopes.data[i] = unit.slope;
    }
  }
  return layers_.back().sums;
}

double ReferenceNetwork::nearest_to_zero(Index row) const {
  double nearest = INFINITY;
  for (std::size_t layer = 0; layer + 1 < layers_.size(); ++layer) {
    const Matrix& sums = layers_[layer].sums;
    for (Index unit = 0; unit < sums.columns; ++unit) {
      nearest = std::min(nearest, std::abs(sums(row, unit)));
    }
  }
  return nearest;
}

void ReferenceNetwork::backward(Matrix gradient) {
  for (std::size_t index = layers_.size(); index-- > 0;) {
    const Layer& layer = layers_[index];
    for (Index row = 0; row < gradient.rows; ++row) {
      for (Index unit = 0; unit < gradient.columns; ++unit) {
        layer.bias->gradient(0, unit) += gradient(row, unit);
      }
      const double squares = squared_row_norm(gradient, row);
      layer.bias->sample_squares += squares;
      layer.weight->sample_squares += squares * squared_row_norm(layer.inputs, row);
    }
    const Matrix operand = rounded(std::move(gradient));
    add_product(transposed(operand), layer.inputs, layer.weight->gradient);
    if (index == 0) return;
    gradient = product(operand, layer.weights);
    const std::vector<double>& slopes = layers_[index - 1].slopes.data;
    for (std::size_t i = 0; i < slopes.size(); ++i) gradient.data[i] *= slopes[i];
  }
}

}  // namespace trainbench
