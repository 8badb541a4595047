#pragma once

#include <map>
#include <string>
#include <vector>

#include "workloads/matrix.h"
#include "workloads/ppo/ppo.h"

namespace trainbench {

// Errors that a correct back end may make. How far they move the reference's outputs tells how
// well a case is conditioned.
struct Disturbance {
  double (*round_operand)(double) = nullptr;  // of each matrix product
  double relu_band = 0;                       // this near zero, ReLU takes the other slope
  double gradient_push = 0;  // towards zero, as a share of the tensor's typical gradient
  bool float_weights = false;
};

struct ReferenceParameter {
  Matrix value;  // a vector is one row
  Matrix gradient;
  // The squared norm that the gradient would have if its samples' shares did not cancel.
  double sample_squares = 0;
};

using ReferenceParameters = std::map<std::string, ReferenceParameter>;

// The parameters among these tensors, with gradients of zero.
ReferenceParameters reference_parameters(const Ppo& ppo, const Tensors& tensors);

// One MLP in float64, at the weights that `parameters` have when it is made.
class ReferenceNetwork {
 public:
  ReferenceNetwork(const Ppo& ppo, Role role, ReferenceParameters& parameters,
                   const Disturbance& disturbance);

  const Matrix& forward(const Matrix& inputs);
  const Matrix& last_layer_inputs() const { return layers_.back().inputs; }
  // In the last forward pass, how near to zero a hidden unit came for this row.
  double nearest_to_zero(Index row) const;
  // Adds to the parameters' gradients, for the rows of the last forward pass.
  void backward(Matrix gradient);

 private:
  struct Layer {
    ReferenceParameter* weight;
    ReferenceParameter* bias;
    Matrix weights;
    Matrix transposed_weights;
    Matrix inputs;
    Matrix sums;
    Matrix slopes;
  };

  Matrix rounded(Matrix operand) const;

  Activation activation_;
  Disturbance disturbance_;
  std::vector<Layer> layers_;
};

}  // namespace trainbench
