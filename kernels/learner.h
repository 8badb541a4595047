#pragma once

#include "workloads/tensor.h"

namespace trainbench {

// One minibatch of Ppo::batch rows. The advantages are not yet normalised.
struct Minibatch {
  const float* observations = nullptr;  // [batch, obs]
  const float* actions = nullptr;       // [batch, Ppo::action_floats()]
  const float* old_log_probs = nullptr;
  const float* old_values = nullptr;
  const float* advantages = nullptr;
  const float* returns = nullptr;
};

// PPO's two networks with their optimiser. All pointers are to host memory, and are free for other
// use when a call returns.
class Learner {
 public:
  virtual ~Learner() = default;

  // policy[rows, act] gets the means or logits, values[rows] the critic's estimates.
  virtual void infer(const float* observations, Index rows, float* policy, float* values) = 0;
  // The gradient of the loss.
  virtual void gradient(const Minibatch& minibatch) = 0;
  // Clips that gradient and takes one step of Adam.
  virtual void apply() = 0;
  // Returns when a device has finished the calls so far.
  virtual void wait() {}

  // Named and shaped as Ppo::parameter_shapes() says.
  virtual Tensors parameters() = 0;
  // The time so far in copies between host and device.
  virtual double transfer_seconds() { return 0; }
};

}  // namespace trainbench
