#include "bench/measure/paired_rows.h"

#include <fmt/format.h>

#include <algorithm>

#include "bench/measure/other_precisions.h"
#include "bench/measure/round_rules.h"
#include "reports/statistics/series.h"
#include "system/cache_sweep.h"
#include "system/contention.h"
#include "system/interrupt.h"

namespace trainbench {
namespace {

WorkerUse use_of(const RowMeasurement& row) {
  return row.model() != nullptr ? WorkerUse::one_model : WorkerUse::shared;
}

}  // namespace

// The journal's entry for a generation: a record for each row that took part, by its index.
struct GenerationEntry {
  double seconds = 0;
  RoundsTime rounds;
  std::map<std::size_t, GenerationRecord> rows;
};
TRAINBENCH_MEMBERS(RoundsTime, required, seconds, lost_seconds)
TRAINBENCH_MEMBERS(GenerationEntry, required, seconds, rounds, rows)

void PairedRows::add_results(const Job& job, const Job* f32_job, Parallelism parallelism) {
  parallelisms_.push_back(parallelism);
  for (const SelectedBackend& backend : harness_.backends) {
    if (!takes_part(backend, job.selected)) continue;
    Result row = blank_row(job.selected, backend, parallelism, harness_.settings);
    row.flops = flops(job.the_case);
    if (row.status == Status::ok && !job.notes.empty()) row.notes = job.notes;
    rows_.push_back({{backend, job, row}, RowRole::result});
    if (f32_job == nullptr || backend.is_gpu() || row.status != Status::ok) continue;
    row.stands_in_for = std::exchange(row.key.case_name, spell(f32_job->selected.the_case));
    row.revision = revision(f32_job->the_case);
    row.keys = keys_of(f32_job->selected.the_case);
    rows_.push_back({{backend, *f32_job, row}, RowRole::unneeded_stand_in});
  }
}

void PairedRows::add_probe(RowRole role, const SelectedBackend& probe, const Job& job,
                           Parallelism parallelism) {
  const Result row{.key = {.threads = parallelism.threads, .ranks = parallelism.ranks}};
  rows_.push_back({{probe, job, row}, role});
}

bool PairedRows::is_live(Parallelism parallelism) const {
  return std::ranges::any_of(rows_, [&](const Row& row) {
    return (row.role == RowRole::result || row.role == RowRole::stand_in) && row.is_live() &&
           row.parallelism() == parallelism;
  });
}

bool PairedRows::is_live() const {
  return std::ranges::any_of(parallelisms_, [this](Parallelism each) { return is_live(each); });
}

std::vector<const RowMeasurement*> PairedRows::rows(RowRole role, Parallelism parallelism) const {
  std::vector<const RowMeasurement*> found;
  for (const Row& row : rows_) {
    if (row.role == role && row.parallelism() == parallelism) found.push_back(&row);
  }
  return found;
}

CaseProgress PairedRows::progress() const {
  CaseProgress progress{.generations = generations_, .seconds = seconds_, .rounds = rounds_};
  for (const RowMeasurement* result : rows(RowRole::result, parallelisms_.at(0))) {
    progress.rows.push_back(&result->row());
  }
  return progress;
}

void PairedRows::start_workers(WorkerPool& pool) {
  for (const Row* row : rows_of_rounds()) {
    pool.launch_ahead(row->backend(), row->parallelism(), use_of(*row));
  }
  in_shuffled_order(pool, [](RowMeasurement& /*row*/, Worker& /*worker*/) {});
}

void PairedRows::prepare(RowMeasurement& row, Worker& worker, const Schedule& schedule) {
  constexpr double memory_round_seconds = 0.002;
  std::vector<const ChoiceVotes*> votes;
  double shortest_seconds = 0;
  for (const Row* other : backends_of_rounds()) {
    if (other->parallelism() == row.parallelism()) votes.push_back(&other->votes());
    // Of the last generation, so that all rows get the same answer.
    const Samples& samples = other->row().samples;
    const double run_seconds =
        samples.empty() ? 0 : median(samples.back()) * units_per_run(other->job().the_case);
    shortest_seconds =
        std::max(shortest_seconds,
                 shortest_round_seconds(other->backend(), other->parallelism(), run_seconds));
  }
  row.plan(worker, row.votes().settled(votes));
  if (!schedule.is_timed()) return;
  if (!row.is_probe()) return row.calibrate(worker, schedule.round_seconds(shortest_seconds));
  const bool is_peak = std::ranges::count(rows(RowRole::peak_probe, row.parallelism()), &row) > 0;
  row.calibrate(worker, is_peak ? schedule.probe_round_seconds() : memory_round_seconds);
}

void PairedRows::match_runs() {
  const std::vector<Row*> rows = backends_of_rounds();
  if (rows.empty()) return;
  const Row* fastest = std::ranges::min(rows, {}, &Row::run_seconds);
  for (Row* row : rows) row->match_runs(*fastest);
}

void PairedRows::run_generation(WorkerPool& pool, const Schedule& schedule, double shared_seconds) {
  const AwakeStopwatch taken;
  const Step prepare_row = [&](RowMeasurement& row, Worker& worker) {
    prepare(row, worker, schedule);
  };
  start_workers(pool);
  in_shuffled_order(pool, prepare_row);
  for (std::size_t i = 1; i < rows_.size() && generations_ == 0; ++i) {
    if (rows_[i].role != RowRole::unneeded_stand_in || rows_[i - 1].row().status != Status::skipped)
      continue;
    rows_[i].role = RowRole::stand_in;
    attempt(rows_[i], pool, prepare_row);
  }
  RoundsTime rounds;
  if (is_live()) {
    match_runs();
    const auto keys =
        std::ranges::count_if(parallelisms_, [this](Parallelism each) { return is_live(each); });
    double round_seconds = 0;
    for (const Row* row : backends_of_rounds()) round_seconds += row->round_seconds();
    const double seconds =
        schedule.seconds_of_rounds(shared_seconds + taken.seconds(), round_seconds);
    rounds = run_rounds(pool, static_cast<double>(keys) * seconds, schedule);
    in_shuffled_order(pool, [this](RowMeasurement& row, Worker& worker) {
      row.finish_generation(worker, harness_);
    });
  }
  for (Row& row : rows_) {
    if (row.role != RowRole::memory_probe || !row.is_live() || !is_live(row.parallelism()))
      continue;
    attempt(row, pool, [&](RowMeasurement& probe, Worker& worker) {
      prepare_row(probe, worker);
      probe.time_round(worker, false, false);
      probe.finish_generation(worker, harness_);
    });
  }
  pool.end_model();
  end_generation(shared_seconds + taken.seconds(), rounds);
}

RoundsTime PairedRows::run_rounds(WorkerPool& pool, double seconds, const Schedule& schedule) {
  constexpr double long_run_seconds = 0.1;
  const bool timed = schedule.is_timed();
  const bool cold = timed && harness_.settings.cold_cache;
  // Back ends of like speed must be treated alike, hence one rule for all these rows.
  const bool warms =
      timed && !cold && std::ranges::any_of(backends_of_rounds(), [](const Row* row) {
        return gains_from_warming(row->backend(), row->parallelism(), row->run_seconds(),
                                  tensor_bytes(row->job().the_case));
      });
  double round_seconds = 0;
  for (const Row* row : rows_of_rounds()) round_seconds += row->round_seconds();

  const double lost_before = seconds_lost(pool);
  const AwakeStopwatch taken;
  for (int round = 1;; ++round) {
    const bool last = !is_live() || taken.seconds() + 1.5 * round_seconds >= seconds;
    in_shuffled_order(pool, [&](RowMeasurement& row, Worker& worker) {
      if (row.is_probe()) {
        if (round <= schedule.probed_rounds()) row.time_round(worker, /*warm_up=*/true, false);
        return;
      }
      // With the poison a framework restores a model, which after the sweep would warm the caches.
      if (last || (cold && row.model() != nullptr)) row.poison(worker);
      if (cold) sweep_caches(harness_.cpu, row.parallelism().threads * row.parallelism().ranks);
      row.time_round(worker, warms && row.run_seconds() < long_run_seconds, cold);
    });
    if (last) break;
    round_seconds = taken.seconds() / round;
  }
  if (!timed) return {};
  return {taken.seconds(), std::max(0.0, seconds_lost(pool) - lost_before)};
}

// Not of ranks, which may be on other hosts, nor of threads that take each other's cores.
double PairedRows::seconds_lost(WorkerPool& pool) {
  double seconds = 0;
  std::vector<int> cpus;
  for (Row* row : rows_of_rounds()) {
    attempt(*row, pool, [&](RowMeasurement& /*row*/, Worker& worker) {
      if (worker.is_launched() || row->parallelism().threads > std::ssize(harness_.cpu.allowed)) {
        return;
      }
      const ProcessPlace& place = worker.connection().places().at(0);
      seconds += seconds_kept_waiting(place.process);
      cpus.insert(cpus.end(), place.record.cpus.begin(), place.record.cpus.end());
    });
  }
  return seconds + seconds_stolen(cpus);
}

std::vector<PairedRows::Row*> PairedRows::rows_of_rounds() {
  std::vector<Row*> live;
  for (Row& row : rows_) {
    // In the first generation, stand-ins may yet need the peak.
    const bool is_timed = row.role == RowRole::peak_probe
                              ? generations_ == 0 || is_live(row.parallelism())
                              : row.role == RowRole::result || row.role == RowRole::stand_in;
    if (is_timed && row.is_live()) live.push_back(&row);
  }
  return live;
}

std::vector<PairedRows::Row*> PairedRows::backends_of_rounds() {
  std::vector<Row*> rows = rows_of_rounds();
  std::erase_if(rows, [](const Row* row) { return row->is_probe(); });
  return rows;
}

void PairedRows::in_shuffled_order(WorkerPool& pool, const Step& step) {
  std::vector<Row*> order = rows_of_rounds();
  std::ranges::shuffle(order, shuffler_);
  for (Row* row : order) attempt(*row, pool, step);
}

void PairedRows::attempt(RowMeasurement& row, WorkerPool& pool, const Step& step) const {
  const std::optional<RowError> error = pool.attempt(
      row.backend(), row.parallelism(), [&](Worker& worker) { step(row, worker); }, use_of(row));
  if (error) row.give_up(*error, harness_.settings);
}

std::string PairedRows::journal_topic() const {
  std::string topic = harness_.journal->section + rows_.at(0).job().selected.vectors.string();
  for (const Parallelism each : parallelisms_) {
    topic += series_name(rows(RowRole::result, each).at(0)->row().key, "");
  }
  return topic;
}

void PairedRows::end_generation(double seconds, const RoundsTime& rounds) {
  ++generations_;
  seconds_ += seconds;
  rounds_ += rounds;
  GenerationEntry entry{seconds, rounds};
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    if (auto record = rows_[i].take_record()) entry.rows[i] = std::move(*record);
  }
  if (harness_.journal != nullptr) harness_.journal->add_result(journal_topic(), entry);
}

void PairedRows::resume() {
  if (harness_.journal == nullptr) return;
  try {
    for (const GenerationEntry entry : harness_.journal->take(journal_topic())) {
      ++generations_;
      seconds_ += entry.seconds;
      rounds_ += entry.rounds;
      for (const auto& [index, record] : entry.rows) {
        Row& row = rows_.at(index);
        if (row.role == RowRole::unneeded_stand_in) row.role = RowRole::stand_in;
        row.count(record);
      }
    }
  } catch (const std::exception& error) {
    throw std::runtime_error(
        fmt::format("--resume: the journal is damaged at {}: {}", journal_topic(), error.what()));
  }
}

}  // namespace trainbench
