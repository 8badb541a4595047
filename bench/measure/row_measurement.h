#pragma once

#include <optional>
#include <vector>

#include "bench/backends/worker.h"
#include "bench/measure/choice_votes.h"
#include "bench/measure/harness.h"
#include "bench/measure/job.h"
#include "reports/statistics/statistics.h"

namespace trainbench {

// What one generation found for one row. The journal keeps it.
struct GenerationRecord {
  std::string status = "ok";
  std::string reason;
  std::string reproduce;
  protocol::PlanReply plan;
  bool was_given_choices = false;
  std::optional<double> error;
  std::vector<double> rounds;
  std::vector<double> device_seconds;
  std::vector<double> communication_shares;
  std::vector<RankRecord> placement;
  std::optional<protocol::ProfileReply> profile;
  std::optional<double> joules;
};
TRAINBENCH_MEMBERS(RankRecord, required, rank, host, cpus)
TRAINBENCH_MEMBERS(GenerationRecord, required, status, reason, reproduce, plan, was_given_choices,
                   error, rounds, device_seconds, communication_shares, placement, profile, joules)

// The row of a case before anything is measured.
Result blank_row(const SelectedCase& selected, const SelectedBackend& backend,
                 Parallelism parallelism, const Settings& settings);

// One back end's work on one job. In each generation the calls come in the order given here. They
// throw RowError.
class RowMeasurement {
 public:
  RowMeasurement(const SelectedBackend& backend, const Job& job, Result row)
      : backend_(&backend), job_(&job), row_(std::move(row)) {}

  // Plans the job and runs it once. The first time, that run is checked too.
  void plan(Worker& worker, const std::vector<protocol::Choice>& settled);
  // Warms up, and finds how many runs fill a round.
  void calibrate(Worker& worker, double round_seconds);
  // Takes over the count of a row of like speed, so that a round's fixed cost weighs alike on both.
  void match_runs(const RowMeasurement& other);
  // From here on only a run of the last round can make the outputs right.
  void poison(Worker& worker);
  void time_round(Worker& worker, bool warm_up, bool evict);
  // Checks what the rounds left, and only then counts their samples. Profiles and energy are taken
  // once those outputs are written, so that no round pays for them.
  void finish_generation(Worker& worker, const Harness& harness);

  void give_up(const RowError& error, const Settings& settings);

  // The generation that has ended since the last call, if one has.
  std::optional<GenerationRecord> take_record() { return std::exchange(ended_, std::nullopt); }
  // Brings a generation into the row, whether it was timed now or before an interruption.
  void count(const GenerationRecord& record);

  bool is_live() const { return row_.status == Status::ok; }
  bool is_probe() const { return backend_->entry.is_probe(); }
  const Model* model() const { return std::get_if<Model>(&job_->the_case.problem); }
  double run_seconds() const { return run_seconds_; }
  double round_seconds() const { return run_seconds_ * static_cast<double>(runs_); }
  Parallelism parallelism() const { return {row_.key.threads, row_.key.ranks}; }
  const SelectedBackend& backend() const { return *backend_; }
  const Job& job() const { return *job_; }
  const std::vector<std::string>& warnings() const { return current_.plan.warnings; }
  const ChoiceVotes& votes() const { return votes_; }
  // With times once it has two generations.
  const Result& row() const { return row_; }

 private:
  protocol::TimeReply time_runs(Worker& worker, const protocol::TimeRequest& request) const;
  void profile(Worker& worker, bool with_layers);
  void measure_energy(Worker& worker, const Harness& harness);
  void check(const Worker& worker);

  const SelectedBackend* backend_;
  const Job* job_;
  Result row_;
  bool has_calibrated_ = false;
  Index runs_ = 1;
  double run_seconds_ = 0;
  ChoiceVotes votes_;
  GenerationRecord current_;
  std::optional<GenerationRecord> ended_;
  // One value a generation.
  std::vector<double> log_seconds_;
  std::vector<double> setup_seconds_;
  std::vector<double> device_seconds_;
  std::vector<double> communication_shares_;
  std::vector<protocol::ProfileReply> profiles_;
};

}  // namespace trainbench
