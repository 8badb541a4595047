#pragma once

#include <span>
#include <vector>

#include "kernels/learner.h"
#include "workloads/balance_ball/plate.h"

namespace trainbench {

// Steps of the balance-ball task, as PPO learns from them.
struct Experience {
  explicit Experience(Index steps);

  // Becomes the given steps of `all`.
  void gather(const Experience& all, std::span<const Index> steps);
  Minibatch minibatch() const;

  std::vector<float> observations;
  std::vector<float> actions;
  std::vector<float> log_probs;
  std::vector<float> values;
  std::vector<float> advantages;
  std::vector<float> returns;
};

// What followed one step.
struct Consequence {
  balance_ball::Outcome outcome = balance_ball::Outcome::goes_on;
  float final_value = 0;  // the critic's estimate where the episode was cut off
};

// Generalised advantage estimation: fills the advantages and returns. The steps are laid out as
// [decision, plate], and `last_values` are the critic's estimates after each plate's last one.
void estimate_advantages(Experience& experience, std::span<const Consequence> consequences,
                         std::span<const float> last_values);

}  // namespace trainbench
