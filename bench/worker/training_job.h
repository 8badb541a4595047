#pragma once

#include <nlohmann/json.hpp>

#include "bench/worker/training/trainer.h"
#include "kernels/backend.h"

namespace trainbench {

// A worker's side of one training: the requests `learn` and `train`.
class TrainingJob {
 public:
  TrainingJob(Backend& backend, const nlohmann::json& learn);

  nlohmann::json train(const nlohmann::json& request);

 private:
  Case case_;
  Tensors parameters_;  // as of the last buffer
  std::unique_ptr<Learner> learner_;
  Trainer trainer_;
};

}  // namespace trainbench
