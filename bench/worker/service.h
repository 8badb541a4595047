#pragma once

#include <memory>
#include <nlohmann/json.hpp>
#include <optional>

#include "bench/worker/joined_ranks.h"
#include "bench/worker/training_job.h"
#include "kernels/backend.h"

namespace trainbench {

// A worker's side of the protocol.
class Service {
 public:
  explicit Service(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // Never throws: a failure is a reply.
  nlohmann::json answer(const nlohmann::json& request);

 private:
  nlohmann::json dispatch(const nlohmann::json& request);
  nlohmann::json start(const nlohmann::json& request);
  nlohmann::json plan(const nlohmann::json& request);
  nlohmann::json time(const nlohmann::json& request);
  nlohmann::json time_runs(Index runs);

  std::filesystem::path folder_;
  std::optional<JoinedRanks> ranks_;  // only if there are several
  std::unique_ptr<Backend> backend_;
  std::unique_ptr<Plan> plan_;
  std::optional<TrainingJob> training_;
};

}  // namespace trainbench
