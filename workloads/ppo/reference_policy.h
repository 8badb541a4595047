#pragma once

#include <vector>

#include "workloads/ppo/ppo.h"

namespace trainbench {

// The distribution of actions that one row of the actor's output stands for, in float64.
class ReferencePolicy {
 public:
  // `log_std` is null with a categorical head.
  ReferencePolicy(Index act, const double* outputs, const double* log_std);

  void draw(Random& random, float* action) const;
  double log_probability(const float* action) const;
  double entropy() const;

  // The gradient of of_log_probability * log p(action) + of_entropy * entropy.
  void differentiate(const float* action, double of_log_probability, double of_entropy,
                     double* by_outputs, double* by_log_std) const;

 private:
  Index act_;
  const double* outputs_;
  const double* log_std_;
  std::vector<double> log_probabilities_;
};

}  // namespace trainbench
