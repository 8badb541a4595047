#pragma once

#include <array>

#include "kernels/learner.h"
#include "workloads/ppo/ppo.h"

namespace trainbench::gpu {

// A minibatch's six arrays in one block of floats, so that it is uploaded by one copy. The
// observations come first, and the size keeps those of a following block aligned for cuBLAS.
class PackedMinibatch {
 public:
  explicit PackedMinibatch(const Ppo& ppo);

  Index size() const { return size_; }
  Minibatch view(const float* block) const;
  void pack(const Minibatch& minibatch, float* block) const;
  // The minibatch of one update among a case's inputs.
  Minibatch of_update(const Tensors& inputs, Index update) const;

 private:
  struct Part {
    const char* input;
    const float* Minibatch::* member;
    Index floats;
  };

  std::array<Part, 6> parts_;
  Index size_ = 0;
};

}  // namespace trainbench::gpu
