#pragma once

#include <deque>

#include "bench/worker/training/experience.h"

namespace trainbench {

// What one buffer of training came to. The Python worker reads it as five doubles.
struct BufferReport {
  double reward = 0;  // the mean return of the latest episodes
  // Seconds, which add up to the whole.
  double simulation = 0;
  double inference = 0;
  double transfer = 0;
  double update = 0;
};

// PPO on the balance-ball task, the same loop for every back end.
class Trainer {
 public:
  // Also calls infer() and gradient() once, so that what a back end does on first use is set-up.
  Trainer(Learner& learner, Index batch, std::uint64_t seed);

  // Fills the buffer by playing, and then learns from it. `log_std` is the learner's present one.
  BufferReport train_buffer(const float* log_std);

 private:
  void roll_out(const float* log_std);
  void decide(Index first_step, const float* log_std);
  void infer_on_plates(float* observations, float* values);
  void learn();

  Learner& learner_;
  Random random_;
  std::vector<balance_ball::Plate> plates_;
  std::deque<double> latest_returns_;
  Experience buffer_{balance_ball::buffer_steps};
  std::vector<Consequence> consequences_;
  std::vector<Index> order_;
  Experience minibatch_;
  std::vector<float> means_;
  Experience look_ahead_{balance_ball::plates};  // states that only the critic is asked about
  double inference_seconds_ = 0;
};

}  // namespace trainbench
