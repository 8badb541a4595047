#pragma once

#include <optional>
#include <vector>

#include "bench/measure/job.h"
#include "bench/measure/lineup.h"

namespace trainbench {

// One back end's work on one job: it becomes a row. In each generation the calls come in the order
// given here. They throw RowError.
class Lane {
 public:
  Lane(const Contender& contender, const Job& job, Result row)
      : contender_(&contender), job_(&job), row_(std::move(row)) {}

  // Plans the job and runs it once. The first time, that run is checked too.
  void plan(Worker& worker);
  // Warms up, and finds how many runs fill a round.
  void calibrate(Worker& worker, double round_seconds);
  // From here on only a timed run can make the outputs right.
  void poison(Worker& worker);
  void time_round(Worker& worker, bool warm_up, bool evict);
  // Checks what the rounds left, and only then counts their samples.
  void finish_generation(Worker& worker);

  void give_up(const RowError& error, std::string reproduce);

  bool is_live() const { return row_.status == Status::ok; }
  bool has_calibrated() const { return has_calibrated_; }
  double run_seconds() const { return run_seconds_; }
  double round_seconds() const { return run_seconds_ * static_cast<double>(runs_); }
  const Contender& contender() const { return *contender_; }
  const Job& job() const { return *job_; }
  const std::vector<std::string>& warnings() const { return warnings_; }
  // With times once it has two generations.
  Result row() const;

 private:
  double time_runs(Worker& worker, Json request, Index runs);
  void check(const std::filesystem::path& outputs);

  const Contender* contender_;
  const Job* job_;
  Result row_;
  std::vector<std::string> warnings_;
  bool has_calibrated_ = false;
  Index runs_ = 1;
  double run_seconds_ = 0;
  std::optional<double> last_device_seconds_;
  std::vector<double> rounds_;
  std::vector<double> setup_seconds_;
  std::vector<double> device_seconds_;
};

}  // namespace trainbench
