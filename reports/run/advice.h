#pragma once

// What `bench advise` adds to a run; docs/advice.md describes the fields.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "reports/run/estimate.h"

namespace trainbench {

// What a report opens with, as plain text that each format escapes in its own way.
struct Answer {
  std::string topic;     // "Convolution on 2 threads"
  std::string headline;  // "onednn is fastest"
  std::string detail;    // by how much
  std::string command;   // that would settle what is left open
  std::string state;     // such as "slower", which a page may colour; not saved
};

// What a point has besides its times.
struct PointFigures {
  double flops = 0;  // of one Advice::unit
  double samples_per_second = 0;
  std::optional<double> joules;  // of one unit
  std::optional<std::int64_t> peak_memory_bytes;
  // Of Advice::samples, with the start-up.
  std::optional<double> total_seconds;
  std::optional<double> total_cost;
};

// One back end on one thread count, at one size of the case.
struct SweepPoint {
  std::string case_name;
  std::int64_t batch = 0;
  std::int64_t width = 0;  // 0: the case's own
  std::string backend;
  int threads = 1;
  bool gpu = false;
  std::string machine;  // empty, unless it was measured in another run

  std::optional<Estimate> seconds;          // for one Advice::unit; always there
  double case_seconds = 0;                  // one update, product or convolution
  std::optional<double> inference_seconds;  // one decision for all environments
  double startup_seconds = 0;               // to start the worker and plan the case
  std::optional<double> cost_per_million;   // units, at the back end's --price
  Samples samples;  // of `seconds`; not saved, since the run's rows hold what they come from

  std::string math;                     // empty: the case's own precision
  std::optional<PointFigures> figures;  // runs of the first releases have none
};

enum class GpuWins { unmeasured, never, from_batch, always, unclear };

// Where the best GPU path overtakes the best CPU path, at one width.
struct Crossover {
  std::int64_t width = 0;
  GpuWins gpu_wins = GpuWins::unmeasured;
  std::optional<std::int64_t> low;   // the largest batch at which the CPU is clearly ahead
  std::optional<std::int64_t> high;  // the GPU is clearly ahead at this batch and all above
  // At the case's own batch if the GPU is ahead there, and else at `high`.
  std::optional<std::int64_t> repaid_after;  // updates, products or convolutions
  std::optional<std::int64_t> repaid_at_batch;
};

// Each side in whichever precision makes it fastest.
struct BestPrecision {
  // At the case's own batch; empty for a side without a time there.
  std::string cpu_math;
  std::string gpu_math;
  std::optional<Estimate> speedup;  // of the GPU
  Crossover crossover;
};

// What a GPU would have to reach at one batch: to cost no more than the CPU if both have a price,
// and else to be as fast.
struct GpuTarget {
  std::int64_t batch = 0;
  std::string backend;  // the CPU's path to beat
  int threads = 1;
  std::string math;
  double cpu_seconds = 0;
  std::optional<double> price_ratio;  // the GPU's price over that path's
  double seconds = 0;                 // for one Advice::unit
  double flops_per_second = 0;
};

// How large a batch of a model fits on one back end.
struct MemoryFit {
  std::string backend;
  std::string machine;
  bool gpu = false;
  std::int64_t largest_batch_run = 0;
  std::int64_t peak_memory_bytes = 0;  // at that batch
  std::optional<std::int64_t> memory_bytes;
  std::optional<std::int64_t> too_large_batch;  // the smallest at which the GPU ran out
  // These two continue the line through the two largest batches that ran.
  std::optional<double> bytes_per_sample;
  std::optional<std::int64_t> largest_batch;
};

struct Advice {
  std::string case_name;
  std::string unit;               // "step", "product" or "convolution"
  std::int64_t batch = 0;         // the case's own
  std::int64_t environments = 0;  // this and `epochs` are 0 unless the unit is a step
  std::int64_t epochs = 0;

  std::vector<std::string> sentences;
  std::vector<SweepPoint> sweep;
  Crossover crossover;              // at the case's own width
  std::vector<Crossover> by_width;  // at the others

  // Runs of the first releases have none of these.
  std::string math;  // the case's own precision
  std::vector<Answer> answers;
  std::optional<SweepPoint> recommended;
  // At the case's own width; among them the float32 of CPU back ends that lack its precision.
  std::vector<SweepPoint> other_precisions;
  std::optional<BestPrecision> best_precision;
  std::vector<GpuTarget> gpu_targets;  // if no GPU was measured
  std::string gpu_command;             // likewise: what to run on one
  std::vector<MemoryFit> memory;
  std::optional<std::int64_t> samples;  // of --samples
};

}  // namespace trainbench
