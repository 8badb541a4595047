#include "bench/measure/heat.h"

#include <algorithm>
#include <cmath>

#include "bench/measure/reproduce.h"
#include "bench/system/cache_sweep.h"
#include "bench/system/stopwatch.h"

namespace trainbench {

Result blank_row(const Task& task, const Contender& contender, int threads,
                 const Settings& settings) {
  Result row{.key = {.case_name = spell(task.one),
                     .threads = threads,
                     .cache = settings.cold_cache ? "cold" : "warm",
                     .device = settings.device},
             .backend = contender.label,
             .revision = revision(task.one),
             .count = task.count,
             .name = task.name,
             .status = contender.status,
             .reason = contender.reason,
             .flops = flops(task.one)};
  if (row.status == Status::failed) {
    row.reproduce = reproducing_command(task, contender, threads, settings, false);
  }
  return row;
}

Heat::Heat(Arena& arena, const std::vector<Contender>& contenders, const Job& job,
           const Job* f32_job, int threads)
    : arena_(arena), f32_job_(f32_job), threads_(threads) {
  for (const Contender& contender : contenders) {
    lanes_.emplace_back(contender, job, blank_row(job.task(), contender, threads, arena.settings));
  }
}

void Heat::add_probe(const Contender& probe, const Job& job, bool every_round) {
  (every_round ? peak_probe_ : memory_probe_).emplace(probe, job, Result{});
}

bool Heat::is_live() const {
  return std::ranges::any_of(lanes_, &Lane::is_live) ||
         std::ranges::any_of(stand_ins_, &Lane::is_live);
}

Standing Heat::standing() const {
  Standing standing{generations_, seconds_};
  for (const Lane& lane : lanes_) standing.rows.push_back(lane.row());
  return standing;
}

void Heat::run_generation(Lineup& lineup, const Schedule& schedule) {
  const Stopwatch taken;
  const bool timed = schedule.is_timed();
  const Step prepare = [&](Lane& lane, Worker& worker) {
    constexpr double probe_round_seconds = 0.002;
    lane.plan(worker);
    if (!timed) return;
    lane.calibrate(
        worker, lane.contender().entry.is_probe() ? probe_round_seconds : schedule.round_seconds());
  };
  in_shuffled_order(lineup, prepare);
  if (generations_ == 0 && f32_job_ != nullptr) add_stand_ins(lineup, prepare);
  if (is_live()) {
    run_rounds(lineup, schedule.seconds_of_rounds(taken.seconds()), timed);
    in_shuffled_order(lineup, &Lane::finish_generation);
  }
  if (is_live() && memory_probe_ && memory_probe_->is_live()) {
    attempt(*memory_probe_, lineup, [&](Lane& lane, Worker& worker) {
      prepare(lane, worker);
      lane.time_round(worker, false, false);
      lane.finish_generation(worker);
    });
  }
  ++generations_;
  seconds_ += taken.seconds();
}

void Heat::run_rounds(Lineup& lineup, double seconds, bool timed) {
  // The others have used the caches since a back end's last round, so short runs get an untimed
  // one first. Back ends of like speed must be treated alike, hence one rule for the whole heat.
  constexpr double short_run_seconds = 0.005;
  constexpr double long_run_seconds = 0.1;
  const bool cold = timed && arena_.settings.cold_cache;
  const bool has_short_runs = std::ranges::any_of(live_lanes(), [](const Lane* lane) {
    return !lane->contender().entry.is_probe() && lane->run_seconds() < short_run_seconds;
  });
  double round_seconds = 0;
  for (const Lane* lane : live_lanes()) round_seconds += lane->round_seconds();

  const Stopwatch taken;
  for (int round = 1;; ++round) {
    const bool last = taken.seconds() + 1.5 * round_seconds >= seconds;
    in_shuffled_order(lineup, [&](Lane& lane, Worker& worker) {
      const bool is_probe = lane.contender().entry.is_probe();
      if (last && !is_probe) lane.poison(worker);
      if (cold && !is_probe) sweep_caches(arena_.cpu, threads_);
      const bool warm_up =
          timed && !cold && has_short_runs && lane.run_seconds() < long_run_seconds;
      lane.time_round(worker, warm_up || is_probe, cold && !is_probe);
    });
    if (last) return;
    round_seconds = taken.seconds() / round;
  }
}

void Heat::add_stand_ins(Lineup& lineup, const Step& prepare) {
  for (const Lane& lane : lanes_) {
    const Contender& contender = lane.contender();
    if (lane.row().status != Status::skipped || contender.status != Status::ok ||
        contender.is_gpu()) {
      continue;
    }
    Result row = blank_row(f32_job_->task(), contender, threads_, arena_.settings);
    row.stands_in_for = spell(lane.job().task().one);
    attempt(stand_ins_.emplace_back(contender, *f32_job_, std::move(row)), lineup, prepare);
  }
}

std::vector<Lane*> Heat::live_lanes() {
  std::vector<Lane*> live;
  for (Lane& lane : lanes_) live.push_back(&lane);
  for (Lane& lane : stand_ins_) live.push_back(&lane);
  if (peak_probe_) live.push_back(&*peak_probe_);
  std::erase_if(live, [](const Lane* lane) { return !lane->is_live(); });
  return live;
}

void Heat::in_shuffled_order(Lineup& lineup, const Step& step) {
  std::vector<Lane*> lanes = live_lanes();
  std::ranges::shuffle(lanes, shuffler_);
  for (Lane* lane : lanes) attempt(*lane, lineup, step);
}

void Heat::attempt(Lane& lane, Lineup& lineup, const Step& step) {
  const std::optional<RowError> error =
      lineup.attempt(lane.contender(), [&](Worker& worker) { step(lane, worker); });
  if (!error) return;
  lane.give_up(*error, error->status == Status::skipped
                           ? ""
                           : reproducing_command(lane.job().task(), lane.contender(), threads_,
                                                 arena_.settings, lane.has_calibrated()));
}

}  // namespace trainbench
