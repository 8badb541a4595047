#include "bench/measure/row_measurement.h"

#include <algorithm>
#include <cmath>

#include "bench/measure/estimate.h"
#include "bench/measure/model_profiles.h"
#include "bench/measure/reproduce.h"
#include "bench/measure/run_energy.h"
#include "reports/run/names.h"
#include "reports/statistics/statistics.h"
#include "workloads/input_error.h"
#include "workloads/models/user_model.h"
#include "workloads/tensor_file.h"

namespace trainbench {
namespace {

// For the time limit. A byte sent to another rank can take as long as a hundred operations.
double work_per_run(const Case& the_case) {
  // However few its samples, a model steps all its parameters, and writes them out.
  const bool is_model = std::holds_alternative<Model>(the_case.problem);
  return flops(the_case) * units_per_run(the_case) + 100 * reduced_bytes(the_case).value_or(0) +
         (is_model ? 20 * tensor_bytes(the_case) : 0);
}

std::optional<double> median_if_any(const std::vector<double>& values) {
  return values.empty() ? std::nullopt : std::optional(median(values));
}

}  // namespace

Result blank_row(const SelectedCase& selected, const SelectedBackend& backend,
                 Parallelism parallelism, const Settings& settings) {
  const auto [status, reason] = backend.availability_on(parallelism.ranks);
  Result row{.key = {.case_name = spell(selected.the_case),
                     .threads = parallelism.threads,
                     .ranks = parallelism.ranks,
                     .scaling = settings.scaling_name(),
                     .cache = settings.cache_name(),
                     .device = settings.device},
             .backend = backend.label,
             .revision = revision(selected.the_case),
             .count = selected.count,
             .name = selected.name,
             .status = status,
             .reason = reason,
             .flops = flops(selected.the_case)};
  row.stands_in_for = selected.asked_for;
  row.keys = keys_of(selected.the_case);
  row.energy.emplace();
  if (const auto* model = std::get_if<Model>(&selected.the_case.problem)) {
    row.model = ModelFigures{model->parameters()};
  }
  if (const UserModel* user = user_model(selected.the_case)) {
    row.digest = user->digest;
    if (row.status == Status::ok && !user->graph && !backend.entry.is_python()) {
      row.status = Status::skipped;
      row.reason = user->why_no_graph;
    }
  }
  if (row.status == Status::failed) {
    row.reproduce = reproducing_command(selected, backend, parallelism, settings, false);
  }
  return row;
}

void RowMeasurement::plan(Worker& worker, const std::vector<protocol::Choice>& settled) {
  constexpr double tuning_runs = 10;
  constexpr double slowest_compiler = 10;  // times the usual
  if (model() != nullptr && !worker.has_announced(protocol::model_feature)) {
    throw RowError(Status::skipped, "its build is from before whole models; use a newer one");
  }
  if (job_->the_case.math == Math::f16 && !worker.has_announced(protocol::f16_feature)) {
    throw RowError(Status::skipped, "its build is from before math=f16; use a newer one");
  }
  const auto* conv = std::get_if<Conv>(&job_->the_case.problem);
  if (conv != nullptr && conv->pad_after() != conv->pad &&
      !worker.has_announced(protocol::extra_pad_feature)) {
    throw RowError(Status::skipped, "its build is from before extra_pad; use a newer one");
  }
  current_ = {.plan = worker.plan({job_->folder.string(), row_.kernel, settled},
                                  tuning_runs * work_per_run(job_->the_case),
                                  slowest_compiler * compiling_seconds(*backend_, job_->the_case)),
              .was_given_choices = std::ranges::any_of(
                  settled, [](const protocol::Choice& choice) { return choice.ways > 0; }),
              .error = current_.error};
  runs_ = 1;

  protocol::TimeRequest request{.poison = true, .runs = 1};
  // Taken straight after the wait, these outputs show work that the wait did not cover.
  if (row_.samples.empty()) request.outputs.emplace();
  run_seconds_ = time_runs(worker, request).seconds;
  if (request.outputs) check(worker);
}

void RowMeasurement::calibrate(Worker& worker, double round_seconds) {
  constexpr int max_tries = 4;
  constexpr double max_runs = 1e7;
  // A first run can be slow many times over, but one of this length is warm-up enough.
  constexpr double long_run_seconds = 0.05;
  has_calibrated_ = true;
  for (int tries = 0; tries < max_tries && run_seconds_ < long_run_seconds; ++tries) {
    const Index tried = runs_;
    run_seconds_ = time_runs(worker, {.runs = tried}).seconds / static_cast<double>(tried);
    runs_ = std::llround(std::clamp(round_seconds / run_seconds_, 1.0, max_runs));
    if (runs_ <= 4 * tried) return;
  }
}

void RowMeasurement::match_runs(const RowMeasurement& other) {
  if (run_seconds_ < 1.5 * other.run_seconds_) runs_ = other.runs_;
}

void RowMeasurement::poison(Worker& worker) { worker.time({.poison = true}); }

void RowMeasurement::time_round(Worker& worker, bool warm_up, bool evict) {
  // A cold cache lasts for one run.
  const Index runs = evict ? 1 : runs_;
  const auto [seconds, device_seconds, communication_seconds] =
      time_runs(worker, {.warm = warm_up, .evict = evict, .runs = runs});
  const auto units = static_cast<double>(runs * units_per_run(job_->the_case));
  current_.rounds.push_back(seconds / units);
  if (device_seconds) current_.device_seconds.push_back(*device_seconds / units);
  if (communication_seconds && !reduced_bytes(job_->the_case)) {
    current_.communication_shares.push_back(std::min(*communication_seconds / seconds, 1.0));
  }
}

void RowMeasurement::profile(Worker& worker, bool with_layers) {
  // One figure of memory is enough. The first generation's would hold what tuning left behind.
  const protocol::ProfileRequest request{.memory = row_.samples.size() == 1, .layers = with_layers};
  if (model() == nullptr || !(request.memory || request.layers)) return;
  current_.profile = worker.profile(request, 2 * work_per_run(job_->the_case));
}

void RowMeasurement::measure_energy(Worker& worker, const Harness& harness) {
  const Settings& settings = harness.settings;
  const bool is_asked_for = settings.energy_of == EnergyOf::all;
  const bool is_wanted = is_asked_for || (settings.energy_of == EnergyOf::models && model());
  // Once, in the second generation, as the memory.
  if (!is_wanted || is_probe() || row_.samples.size() != 1) return;
  const auto explain = [&](const std::string& problem, const std::string& fix = "") {
    harness.report({"no-energy", Severity::note, "joules are null, since " + problem, fix});
  };
  const EnergyMeter meter =
      worker.is_launched()  ? EnergyMeter{.problem = "launched ranks may use other hosts and GPUs"}
      : settings.cold_cache ? EnergyMeter{.problem = "caches stay warm in a span of many runs"}
                            : energy_meter_of(*backend_, harness.cpu, settings.device);
  if (meter.counters.empty()) {
    // Most machines have none that may be read.
    if (is_asked_for) explain(meter.problem, meter.fix);
    return;
  }
  const auto units = static_cast<double>(units_per_run(job_->the_case));
  const auto [joules, problem] =
      energy_of_run(meter, row_.key.threads, median(current_.rounds) * units,
                    [&](Index runs) { return time_runs(worker, {.runs = runs}).seconds; });
  if (!joules) return explain(problem);
  current_.joules = *joules / units;
}

void RowMeasurement::finish_generation(Worker& worker, const Harness& harness) {
  time_runs(worker, {.outputs = ""});
  profile(worker, harness.settings.times_layers);
  measure_energy(worker, harness);
  worker.release();
  check(worker);
  for (const ProcessPlace& place : worker.connection().places()) {
    if (worker.is_launched()) current_.placement.push_back(place.record);
  }
  count(ended_.emplace(current_));
}

void RowMeasurement::give_up(const RowError& error, const Settings& settings) {
  GenerationRecord& record = ended_.emplace(current_);
  record.status = name_of(error.status);
  record.reason = error.what();
  if (error.status != Status::skipped) {
    record.reproduce =
        reproducing_command(job_->selected, *backend_, parallelism(), settings, has_calibrated_);
  }
  count(record);
}

void RowMeasurement::count(const GenerationRecord& record) {
  current_ = record;
  row_.status = from_name<Status>(record.status).value();
  row_.reason = record.reason;
  row_.reproduce = record.reproduce;
  if (!row_.samples.empty() && row_.kernel != record.plan.kernel) {
    if (!row_.other_kernels) row_.other_kernels.emplace();
    row_.other_kernels->insert(row_.kernel);
    row_.other_kernels->erase(record.plan.kernel);
  }
  row_.kernel = record.plan.kernel;
  row_.details = record.plan.details;
  row_.error = record.error;
  if (!is_live()) return row_.withdraw_times();

  if (record.rounds.empty() || std::ranges::min(record.rounds) <= 0) {
    throw InputError("a round has no time");
  }
  row_.samples.push_back(record.rounds);
  row_.placement = record.placement;
  log_seconds_.push_back(log_medians({record.rounds})[0]);
  votes_.add(record.plan.choices);
  // A user's program tunes at every start.
  if (!record.was_given_choices) setup_seconds_.push_back(record.plan.setup_seconds);
  if (const auto seconds = median_if_any(record.device_seconds))
    device_seconds_.push_back(*seconds);
  if (const auto share = median_if_any(record.communication_shares)) {
    communication_shares_.push_back(*share);
  }
  if (record.profile) profiles_.push_back(*record.profile);
  if (record.joules) row_.energy = Energy{record.joules, backend_->is_gpu() ? "gpu" : "cpu"};
  if (row_.samples.size() < 2) return;
  row_.seconds = mean_of(log_seconds_).estimate();
  row_.setup_seconds = median(setup_seconds_);
  row_.device_seconds = median_if_any(device_seconds_);
  row_.communication_share = median_if_any(communication_shares_);
  if (model() != nullptr) row_.model = model_figures(*model(), row_.seconds->value, profiles_);
}

protocol::TimeReply RowMeasurement::time_runs(Worker& worker,
                                              const protocol::TimeRequest& request) const {
  return worker.time(request, static_cast<double>(request.runs + 1) * work_per_run(job_->the_case));
}

// Every rank must hold the whole result.
void RowMeasurement::check(const Worker& worker) {
  for (int rank = 0; rank < row_.key.ranks; ++rank) {
    const std::string who = row_.key.ranks > 1 ? worker.connection().name_of(rank) + ": " : "";
    const std::filesystem::path outputs = worker.output_file(rank);
    Check verdict;
    try {
      // Opening the folder makes NFS forget that the file was not there.
      const std::filesystem::directory_iterator refreshed(outputs.parent_path());
      const Tensors tensors = read_tensors(outputs);
      if (!is_probe()) verdict = check_outputs(tensors, job_->expectations);
    } catch (const InputError& error) {
      throw RowError(Status::failed, who + error.what());
    }
    if (!verdict.reason.empty()) {
      current_.error = std::isfinite(verdict.error) ? std::optional(verdict.error) : std::nullopt;
      throw RowError(Status::wrong, who + verdict.reason);
    }
    current_.error = std::max(current_.error.value_or(0), verdict.error);
    // The next check must not find these.
    remove(outputs);
  }
}

}  // namespace trainbench
