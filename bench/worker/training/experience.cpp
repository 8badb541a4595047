#include "bench/worker/training/experience.h"

namespace trainbench {

using namespace balance_ball;

Experience::Experience(Index steps)
    : observations(steps * observation_floats),
      actions(steps * action_floats),
      log_probs(steps),
      values(steps),
      advantages(steps),
      returns(steps) {}

void Experience::gather(const Experience& all, std::span<const Index> steps) {
  for (Index row = 0; const Index step : steps) {
    std::copy_n(&all.observations[step * observation_floats], observation_floats,
                &observations[row * observation_floats]);
    std::copy_n(&all.actions[step * action_floats], action_floats, &actions[row * action_floats]);
    log_probs[row] = all.log_probs[step];
    values[row] = all.values[step];
    advantages[row] = all.advantages[step];
    returns[row] = all.returns[step];
    ++row;
  }
}

Minibatch Experience::minibatch() const {
  return {observations.data(), actions.data(),    log_probs.data(),
          values.data(),       advantages.data(), returns.data()};
}

void estimate_advantages(Experience& experience, std::span<const Consequence> consequences,
                         std::span<const float> last_values) {
  const Index stride = std::ssize(last_values);
  for (Index plate = 0; plate < stride; ++plate) {
    double next_value = last_values[plate];
    double advantage = 0;
    for (Index step = std::ssize(consequences) - stride + plate; step >= 0; step -= stride) {
      const auto [outcome, final_value] = consequences[step];
      if (outcome != Outcome::goes_on) {
        next_value = outcome == Outcome::cut_off ? final_value : 0;
        advantage = 0;
      }
      const double value = experience.values[step];
      const double surprise = reward_of(outcome) + discount * next_value - value;
      advantage = surprise + discount * gae_lambda * advantage;
      experience.advantages[step] = static_cast<float>(advantage);
      experience.returns[step] = static_cast<float>(advantage + value);
      next_value = value;
    }
  }
}

}  // namespace trainbench
