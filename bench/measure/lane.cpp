#include "bench/measure/lane.h"

#include <algorithm>
#include <cmath>

#include "bench/protocol.h"
#include "bench/system/stopwatch.h"
#include "workloads/input_error.h"
#include "workloads/tensor_file.h"

namespace trainbench {
namespace {

double flops_per_run(const Case& one) { return flops(one) * units_per_run(one); }

}  // namespace

void Lane::plan(Worker& worker) {
  constexpr double tuning_runs = 10;
  const Json reply = worker.ask({{"request", "plan"}, {"job", job_->folder().string()}},
                                tuning_runs * flops_per_run(job_->task().one));
  setup_seconds_.push_back(reply.at("setup_seconds").get<double>());
  row_.kernel = reply.value("kernel", "");
  row_.details = reply.value("details", Json::object());
  warnings_ = reply.value("warnings", std::vector<std::string>());
  rounds_.clear();
  runs_ = 1;

  Json request{{"poison", true}};
  const std::filesystem::path outputs = worker.folder() / protocol::outputs;
  // Taken straight after the wait, these outputs show work that the wait did not cover.
  if (row_.samples.empty()) request["outputs"] = outputs.string();
  run_seconds_ = time_runs(worker, std::move(request), 1);
  if (row_.samples.empty()) check(outputs);
}

void Lane::calibrate(Worker& worker, double round_seconds) {
  constexpr int max_tries = 4;
  constexpr double max_runs = 1e7;
  // A first run can be slow many times over, but one of this length is warm-up enough.
  constexpr double long_run_seconds = 0.05;
  has_calibrated_ = true;
  for (int tries = 0; tries < max_tries && run_seconds_ < long_run_seconds; ++tries) {
    run_seconds_ = time_runs(worker, Json::object(), runs_);
    const Index tried = runs_;
    runs_ = std::llround(std::clamp(round_seconds / run_seconds_, 1.0, max_runs));
    if (runs_ <= 2 * tried) return;
  }
}

void Lane::poison(Worker& worker) {
  worker.ask({{"request", "time"}, {"runs", 0}, {"poison", true}});
}

void Lane::time_round(Worker& worker, bool warm_up, bool evict) {
  const auto units = static_cast<double>(units_per_run(job_->task().one));
  // A cold cache lasts for one run.
  rounds_.push_back(time_runs(worker, {{"warm", warm_up}, {"evict", evict}}, evict ? 1 : runs_) /
                    units);
  if (last_device_seconds_) device_seconds_.push_back(*last_device_seconds_ / units);
}

void Lane::finish_generation(Worker& worker) {
  const std::filesystem::path outputs = worker.folder() / protocol::outputs;
  worker.ask({{"request", "time"}, {"runs", 0}, {"outputs", outputs.string()}});
  worker.ask({{"request", "release"}});
  check(outputs);
  row_.samples.push_back(rounds_);
}

void Lane::give_up(const RowError& error, std::string reproduce) {
  row_.status = error.status;
  row_.reason = error.what();
  row_.reproduce = std::move(reproduce);
  row_.samples.clear();
}

Result Lane::row() const {
  Result row = row_;
  if (row.samples.size() < 2) return row;
  row.seconds = mean_of(log_medians(row.samples)).estimate();
  row.setup_seconds = median(setup_seconds_);
  if (!device_seconds_.empty()) row.device_seconds = median(device_seconds_);
  return row;
}

// Returns the seconds of one run.
double Lane::time_runs(Worker& worker, Json request, Index runs) {
  request["request"] = "time";
  request["runs"] = runs;
  const auto count = static_cast<double>(runs);
  const Stopwatch asked;
  const Json reply = worker.ask(request, (count + 1) * flops_per_run(job_->task().one));
  const double seconds = reply.at("seconds").get<double>();
  check_reported_seconds(seconds, asked.seconds());
  last_device_seconds_.reset();
  if (reply.contains("device_seconds")) {
    last_device_seconds_ = reply["device_seconds"].get<double>() / count;
  }
  return seconds / count;
}

void Lane::check(const std::filesystem::path& outputs) {
  Check verdict;
  try {
    const Tensors tensors = read_tensors(outputs);
    if (!contender_->entry.is_probe()) verdict = check_outputs(tensors, job_->expectations());
  } catch (const InputError& error) {
    throw RowError(Status::failed, error.what());
  }
  if (!verdict.reason.empty()) {
    row_.error = std::isfinite(verdict.error) ? std::optional(verdict.error) : std::nullopt;
    throw RowError(Status::wrong, verdict.reason);
  }
  row_.error = std::max(row_.error.value_or(0), verdict.error);
  // The next check must not find these.
  remove(outputs);
}

}  // namespace trainbench
