#include "kernels/cuda/plans/packed_minibatch.h"

#include <algorithm>

#include "kernels/cuda/device_code/block.h"

namespace trainbench::gpu {

PackedMinibatch::PackedMinibatch(const Ppo& ppo)
    : parts_{{{"observations", &Minibatch::observations, ppo.batch * ppo.obs},
              {"actions", &Minibatch::actions, ppo.batch * ppo.action_floats()},
              {"old_log_probs", &Minibatch::old_log_probs, ppo.batch},
              {"old_values", &Minibatch::old_values, ppo.batch},
              {"advantages", &Minibatch::advantages, ppo.batch},
              {"returns", &Minibatch::returns, ppo.batch}}} {
  constexpr Index alignment = 256 / sizeof(float);
  for (const Part& part : parts_) size_ += part.floats;
  size_ = divide_up(size_, alignment) * alignment;
}

Minibatch PackedMinibatch::view(const float* block) const {
  Minibatch minibatch;
  for (const Part& part : parts_) {
    minibatch.*part.member = block;
    block += part.floats;
  }
  return minibatch;
}

void PackedMinibatch::pack(const Minibatch& minibatch, float* block) const {
  for (const Part& part : parts_) block = std::copy_n(minibatch.*part.member, part.floats, block);
}

Minibatch PackedMinibatch::of_update(const Tensors& inputs, Index update) const {
  Minibatch minibatch;
  for (const Part& part : parts_) {
    minibatch.*part.member = inputs.at(part.input).data.data() + update * part.floats;
  }
  return minibatch;
}

}  // namespace trainbench::gpu
