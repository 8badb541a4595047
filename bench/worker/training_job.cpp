#include "bench/worker/training_job.h"

#include "workloads/balance_ball/agent.h"
#include "workloads/tensor_file.h"

namespace trainbench {

TrainingJob::TrainingJob(Backend& backend, const nlohmann::json& learn)
    : case_(parse_case(learn.at("case").get<std::string>())),
      parameters_(read_tensors(learn.at("parameters").get<std::string>())),
      learner_(backend.learner(case_, parameters_, balance_ball::plates)),
      trainer_(*learner_, balance_ball::agent_of(case_).batch, learn.at("seed")) {}

nlohmann::json TrainingJob::train(const nlohmann::json& request) {
  const BufferReport report = trainer_.train_buffer(parameters_.at("log_std").data.data());
  parameters_ = learner_->parameters();
  write_tensors(request.at("parameters").get<std::string>(), parameters_);
  return {{"reward", report.reward},
          {"simulation", report.simulation},
          {"inference", report.inference},
          {"transfer", report.transfer},
          {"update", report.update}};
}

}  // namespace trainbench
