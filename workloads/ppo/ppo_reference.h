#pragma once

#include "workloads/ppo/reference_network.h"
#include "workloads/ppo/reference_policy.h"

namespace trainbench {

// Lets inputs be made while the reference runs: whether a sample sits on a kink depends on the
// weights at its update. A sample is counted over all updates.
class SampleSource {
 public:
  virtual ~SampleSource() = default;
  // Returns whether it replaced the observation, after which it is asked again.
  virtual bool redraw_observation(Index sample, double nearest_to_zero, int attempt) = 0;
  virtual void draw_targets(Index sample, const ReferencePolicy& policy, double value) = 0;
};

// All updates in float64. The expectations have no limits yet.
Expectations run_ppo_reference(const Ppo& ppo, const Tensors& inputs,
                               const Disturbance& disturbance = {}, SampleSource* source = nullptr);

}  // namespace trainbench
