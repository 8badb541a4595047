#pragma once

#include "workloads/ppo/ppo.h"

namespace trainbench {

// One decision of a rollout: PPO's actor and critic on `batch` observations, which come from host
// memory, as the results go back to it.
struct Inference {
  static constexpr std::string_view name = "infer";
  static constexpr int revision = 1;

  Index obs = 0;
  Index act = 0;
  std::vector<Index> hidden;
  Index batch = 0;
  Activation activation = Activation::tanh;

  static Inference of(const Ppo& ppo, Index batch);
  // A PPO problem with these networks.
  Ppo networks() const;

  static std::vector<std::pair<std::string, Inference>> presets();
  std::vector<Field> fields();
  double flops() const;
  double scratch_floats() const { return networks().scratch_floats(); }
  Shapes input_shapes() const;
  Shapes output_shapes() const;

  Trial make_trial(Math math, Random& random) const;
  Expectations expect(Math math, const Tensors& inputs) const;

  bool operator==(const Inference&) const = default;
};

}  // namespace trainbench
