#pragma once

#include <functional>
#include <optional>
#include <random>
#include <vector>

#include "bench/measure/lane.h"
#include "bench/measure/schedule.h"

namespace trainbench {

// One key's measurement: every back end on one case at one thread count, in paired rounds.
class Heat {
 public:
  // `f32_job` is the same shape in float32, for CPU back ends that lack the case's mode; or null.
  Heat(Arena& arena, const std::vector<Contender>& contenders, const Job& job, const Job* f32_job,
       int threads);

  // A probe of the machine, timed in every round or, if it sweeps the caches, after the last.
  void add_probe(const Contender& probe, const Job& job, bool every_round);

  void run_generation(Lineup& lineup, const Schedule& schedule);

  int threads() const { return threads_; }
  bool is_live() const;
  Standing standing() const;
  // One for each contender, in their order.
  const std::vector<Lane>& lanes() const { return lanes_; }
  const std::vector<Lane>& stand_ins() const { return stand_ins_; }
  const std::optional<Lane>& peak_probe() const { return peak_probe_; }
  const std::optional<Lane>& memory_probe() const { return memory_probe_; }

 private:
  using Step = std::function<void(Lane&, Worker&)>;

  void attempt(Lane& lane, Lineup& lineup, const Step& step);
  void in_shuffled_order(Lineup& lineup, const Step& step);
  void add_stand_ins(Lineup& lineup, const Step& prepare);
  std::vector<Lane*> live_lanes();
  void run_rounds(Lineup& lineup, double seconds, bool timed);

  Arena& arena_;
  const Job* f32_job_;
  int threads_;
  std::vector<Lane> lanes_;
  std::vector<Lane> stand_ins_;
  std::optional<Lane> peak_probe_;
  std::optional<Lane> memory_probe_;
  int generations_ = 0;
  double seconds_ = 0;
  std::minstd_rand shuffler_{std::random_device()()};
};

// The row of a task before anything is measured.
Result blank_row(const Task& task, const Contender& contender, int threads,
                 const Settings& settings);

}  // namespace trainbench
