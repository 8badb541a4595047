#pragma once

#include <string>
#include <vector>

#include "workloads/ppo/ppo.h"

namespace trainbench {

// One dense layer's place in the flat buffer. The weight is [outputs, inputs].
struct LayerLayout {
  Index inputs = 0;
  Index outputs = 0;
  Index weight = 0;
  Index bias = 0;
};

// Where each of PPO's tensors lies in one flat buffer, in floats. Parameters, gradients and
// moments share it. Each tensor starts on 256 bytes, as cuBLASLt needs; the gaps hold zeros.
class ParameterLayout {
 public:
  explicit ParameterLayout(const Ppo& ppo);

  const std::vector<LayerLayout>& layers(Role role) const {
    return role == Role::actor ? actor_ : critic_;
  }
  Index log_std() const { return log_std_; }  // only with a Gaussian head
  Index size() const { return size_; }

  std::vector<float> pack(const Tensors& parameters) const;
  Tensors unpack(const float* flat, const std::string& prefix = "") const;

  // A PPO plan's outputs, from host copies of its buffers.
  Tensors outputs(const float* initial, const float* parameters, const float* first_moment,
                  std::vector<float> losses, std::vector<float> gradient_norms) const;

 private:
  struct Entry {
    std::string name;
    Shape shape;
    Index offset;
  };

  Index place(std::string name, Shape shape);

  std::vector<Entry> entries_;
  std::vector<LayerLayout> actor_;
  std::vector<LayerLayout> critic_;
  Index log_std_ = 0;
  Index size_ = 0;
};

}  // namespace trainbench
