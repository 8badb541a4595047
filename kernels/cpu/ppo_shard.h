#pragma once

#include "kernels/cpu/buffer.h"
#include "kernels/cpu/network.h"
#include "kernels/cpu/team.h"
#include "kernels/learner.h"
#include "kernels/ppo_math.h"

namespace trainbench {

// The learner's state, as its shards see it.
struct SharedPpo {
  const Ppo& ppo;
  LossSettings settings;
  const ParameterLayout& layout;
  const float* parameters;
  float* gradient;
};

// One network on some rows of each minibatch: the work of one thread, done tile by tile. The shard
// that has a network's first row writes the shared gradient, and the others keep their own.
class PpoShard {
 public:
  PpoShard(const SharedPpo& shared, Role role, Range rows, const NetworkKind& kind,
           Index infer_rows);

  // Returns these rows' share of the loss.
  double gradient(const Minibatch& minibatch, AdvantageNormaliser normaliser);
  // Adds what this shard kept to a slice of the shared gradient.
  void merge_gradient(Range slice, float* shared_gradient) const;

  void prepare_infer(Index rows);
  void infer(const float* observations, Index rows, float* outputs);

  Network& network() const { return *network_; }

 private:
  double value_loss(const Minibatch& minibatch, Range tile);
  double policy_loss(const Minibatch& minibatch, AdvantageNormaliser normaliser, Range tile);
  GaussianSpread update_spread();

  const Ppo& ppo_;
  LossSettings settings_;
  Role role_;
  Range rows_;
  Index width_;  // of the network's output
  Index tile_rows_;
  Range parameters_;  // this network's part of the flat buffer
  Buffer own_gradient_;
  Buffer outputs_;
  Buffer output_gradient_;
  std::unique_ptr<Network> network_;

  // Only for a Gaussian actor.
  const float* log_std_ = nullptr;
  float* log_std_gradient_ = nullptr;
  Buffer inverse_std_;
  Buffer log_std_shares_;  // of one row
  // Clipped rows all add the same tiny entropy term, which a float sum would round the same way.
  std::vector<double> log_std_sums_;
};

}  // namespace trainbench
