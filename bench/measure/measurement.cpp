#include "bench/measure/measurement.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <iostream>
#include <span>

#include "bench/measure/ceilings.h"
#include "bench/measure/estimate.h"
#include "bench/measure/progress.h"
#include "bench/system/interrupt.h"
#include "workloads/input_error.h"

namespace trainbench {
namespace {

// A task with its files and its heats, one for each thread count.
struct BatchEntry {
  const Task* task;
  std::string refusal = "the run was interrupted";  // why it has no heats
  std::optional<Job> job;
  std::optional<Job> f32_job;
  std::vector<Heat> heats;
};

// All generations of one batch run before the next batch starts, which bounds the inputs on disk
// and the references in memory.
std::span<const Task> first_batch(std::span<const Task> tasks) {
  constexpr std::size_t max_tasks = 64;
  constexpr double max_bytes = 1 << 30;
  std::size_t count = 1;
  for (double bytes = tensor_bytes(tasks[0].one); count < std::min(tasks.size(), max_tasks);
       ++count) {
    bytes += tensor_bytes(tasks[count].one);
    if (bytes > max_bytes) break;
  }
  return tasks.first(count);
}

class Measurement {
 public:
  Measurement(const std::vector<Contender>& contenders, const Cpu& cpu, const Settings& settings,
              Schedule& schedule, Run& run)
      : contenders_(contenders),
        live_count_(std::ranges::count(contenders, Status::ok, &Contender::status)),
        arena_{cpu, settings},
        schedule_(schedule),
        run_(run),
        estimate_(contenders, cpu, settings, schedule) {
    memory_probe_.variables["TRAINBENCH_CACHE_BYTES"] = std::to_string(cpu.cache_bytes);
  }

  void measure_all(std::span<const Task> tasks) {
    for (const Task& task : tasks) {
      if (task.named) refuse(task, why_too_large(task.one, live_count_));
      if (!why_too_large(task.one, live_count_).empty()) continue;
      for (const int threads : arena_.settings.threads) {
        total_weight_ += estimate_.heat_seconds(task.one, threads);
      }
    }
    std::cerr << long_run_notice(total_weight_, tasks.size(), schedule_.is_timed());
    std::exception_ptr interruption;
    while (!tasks.empty()) {
      std::deque<BatchEntry> batch;
      for (const Task& task : first_batch(tasks)) batch.push_back({&task});
      tasks = tasks.subspan(batch.size());
      try {
        if (!interruption) measure_batch(batch);
      } catch (const Interrupted&) {
        interruption = std::current_exception();
        run_.partial = true;
      }
      for (const BatchEntry& entry : batch) collect(entry);
    }
    finish();
    if (interruption) std::rethrow_exception(interruption);
  }

 private:
  static void refuse(const Task& task, const std::string& reason) {
    if (reason.empty()) return;
    throw InputError(fmt::format("--case {}: {}", spell(task.one), reason));
  }

  void prepare(BatchEntry& entry) {
    const Task& task = *entry.task;
    throw_if_interrupted();
    progress_.show(done_weight_ / total_weight_, "reference for " + spell(task.one));
    entry.refusal = why_too_large(task.one, live_count_);
    if (!entry.refusal.empty() || live_count_ == 0) return;
    try {
      entry.job.emplace(task, arena_.settings, arena_.new_folder("job"));
      if (task.one.math != Math::f32 && schedule_.is_timed()) {
        Task in_f32 = task;
        in_f32.one.math = Math::f32;
        entry.f32_job.emplace(in_f32, arena_.settings, arena_.new_folder("job"));
      }
    } catch (const InputError& error) {
      entry.refusal = error.what();
      if (task.named) refuse(task, entry.refusal);
      return;
    }
    for (const int threads : arena_.settings.threads) {
      Heat& heat = entry.heats.emplace_back(arena_, contenders_, *entry.job,
                                            entry.f32_job ? &*entry.f32_job : nullptr, threads);
      if (schedule_.is_timed()) heat.add_probe(peak_probe_, probe_job(), true);
      if (schedule_.measures_bandwidth()) heat.add_probe(memory_probe_, probe_job(), false);
    }
  }

  // A probe ignores the case that it is given.
  const Job& probe_job() {
    if (!probe_job_) {
      probe_job_.emplace(Task{parse_case("gemm:m=1,n=1,k=1")}, arena_.settings,
                         arena_.new_folder("probe"));
    }
    return *probe_job_;
  }

  void measure_batch(std::deque<BatchEntry>& batch) {
    for (BatchEntry& entry : batch) prepare(entry);
    for (int generation = 1, heats_run = 1; heats_run > 0; ++generation) {
      heats_run = 0;
      for (const int threads : arena_.settings.threads) {
        Lineup& lineup = lineups_.try_emplace(threads, arena_, threads).first->second;
        for (BatchEntry& entry : batch) {
          const auto heat = std::ranges::find(entry.heats, threads, &Heat::threads);
          if (heat == entry.heats.end() || !heat->is_live()) continue;
          const Standing before = heat->standing();
          if (!schedule_.wants_generation(before)) continue;
          progress_.show(done_weight_ / total_weight_,
                         fmt::format("generation {}, {}", generation, spell(entry.task->one)));
          heat->run_generation(lineup, schedule_);
          done_weight_ += estimate_.heat_seconds(entry.task->one, threads) *
                          (schedule_.share_done(heat->standing()) - schedule_.share_done(before));
          ++heats_run;
        }
        lineup.end_generation();
      }
    }
  }

  Result final_row(const Lane& lane, const Heat& heat) {
    Result row = Ceilings::rated_row(lane, heat, run_.findings);
    const bool finished = schedule_.is_timed() ? row.seconds.has_value() : !row.samples.empty();
    if (row.status == Status::ok && !finished) {
      row.status = Status::skipped;
      row.reason = "the run was interrupted";
    }
    if (!row.seconds) row.samples.clear();
    for (const std::string& warning : lane.warnings()) {
      run_.findings.push_back(
          {.id = "backend-warning",
           .severity = Severity::warning,
           .message = fmt::format("{} on {}: {}", row.backend, row.key.case_name, warning),
           .backends = {row.backend}});
    }
    return row;
  }

  void collect(const BatchEntry& entry) {
    bool went_wrong = false;
    for (const Heat& heat : entry.heats) {
      ceilings_.add(heat);
      for (const Lane& lane : heat.lanes()) {
        went_wrong |= !run_.results.emplace_back(final_row(lane, heat)).reproduce.empty();
      }
      for (const Lane& lane : heat.stand_ins()) run_.stand_ins.push_back(final_row(lane, heat));
    }
    if (entry.heats.empty()) add_refused_rows(entry);
    if (went_wrong || arena_.settings.keep_jobs) return;
    if (entry.job) remove_all(entry.job->folder());
    if (entry.f32_job) remove_all(entry.f32_job->folder());
  }

  void add_refused_rows(const BatchEntry& entry) {
    for (const int threads : arena_.settings.threads) {
      for (const Contender& contender : contenders_) {
        Result& row =
            run_.results.emplace_back(blank_row(*entry.task, contender, threads, arena_.settings));
        if (row.status != Status::ok) continue;
        row.status = Status::skipped;
        row.reason = entry.refusal;
      }
    }
  }

  void finish() {
    for (const int threads : arena_.settings.threads) {
      run_.ceilings.push_back(ceilings_.ceiling(threads));
    }
    if (arena_.settings.keep_jobs) arena_.folder.keep();
    if (!arena_.folder.kept()) return;
    run_.findings.push_back(
        {"jobs-kept", Severity::note,
         fmt::format("inputs and worker logs are kept in {}", arena_.folder.path().string()),
         "to run a job alone, as under a debugger, give its job-N folder to a worker"});
  }

  const std::vector<Contender>& contenders_;
  std::size_t live_count_;
  Arena arena_;
  Schedule& schedule_;
  Run& run_;
  DurationEstimate estimate_;
  Contender peak_probe_ = probe_contender("peak-fma");
  Contender memory_probe_ = probe_contender("peak-memory");
  std::optional<Job> probe_job_;
  std::map<int, Lineup> lineups_;  // by thread count
  Ceilings ceilings_;
  Progress progress_;
  double total_weight_ = 1e-9;  // estimated seconds; above 0 even if nothing can run
  double done_weight_ = 0;
};

}  // namespace

void measure(const std::vector<Task>& tasks, const std::vector<Contender>& contenders,
             const Cpu& cpu, const Settings& settings, Schedule& schedule, Run& run) {
  Measurement(contenders, cpu, settings, schedule, run).measure_all(tasks);
}

}  // namespace trainbench
