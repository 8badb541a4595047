#pragma once

// Ways to read a sweep, for the advice and for its tables.

#include <string>
#include <vector>

#include "reports/run/advice.h"

namespace trainbench {

using Points = std::vector<SweepPoint>;

// Those in the case's own precision, and the float32 of CPU back ends that lack it.
Points points_as_asked(const Advice& advice);
Points points_in_any_precision(const Advice& advice);
bool has_gpu_point(const Advice& advice);
// At the case's own width, in rising order.
std::vector<std::int64_t> batches_of(const Points& points);

// Each back end's best thread count at one size, the fastest back end first.
std::vector<const SweepPoint*> ranking(const std::vector<SweepPoint>& sweep, std::int64_t width,
                                       std::int64_t batch);

// Either may be null.
struct BestPoints {
  const SweepPoint* cpu = nullptr;
  const SweepPoint* gpu = nullptr;
};

BestPoints best_of_each_kind(const std::vector<SweepPoint>& sweep, std::int64_t width,
                             std::int64_t batch);

// "cuda", or "cuda of HOST" if it comes from another run.
std::string machine_backend(const std::string& backend, const std::string& machine);
// That, with " in bf16" if that is not the case's own precision.
std::string point_name(const SweepPoint& point);
// That, with a CPU's threads.
std::string path_name(const SweepPoint& point);
std::string math_of(const SweepPoint& point, const Advice& advice);
// What --samples counts: "samples", or the "steps" of an environment.
std::string samples_word(const Advice& advice);
// "5,400 samples/s", of a point that has figures.
std::string sample_rate_text(const SweepPoint& point, const Advice& advice);
// Units a second.
std::string rate_text(const SweepPoint& point);
// Three significant digits, however small.
std::string cost_text(double cost);

}  // namespace trainbench
