#include "bench/advise/points.h"

#include <algorithm>
#include <cmath>

#include "reports/statistics/statistics.h"

namespace trainbench {
namespace {

constexpr double seconds_an_hour = 3600;

using Rows = std::vector<const Result*>;

const Result* row_beside(const Result& row, const Rows& others) {
  const auto found = std::ranges::find_if(others, [&](const Result* other) {
    return other->backend == row.backend && other->key.threads == row.key.threads;
  });
  return found == others.end() ? nullptr : *found;
}

// One for each back end and count of threads.
Rows timings_of(const Case& the_case, const Run& run) {
  const std::string name = spell(the_case);
  Rows timings;
  for (const auto* rows : {&run.results, &run.stand_ins, &run.other_precisions}) {
    for (const Result& row : *rows) {
      if (row.key.case_name == name && row.seconds && row.samples.size() >= 2 &&
          row.revision == revision(the_case) && row_beside(row, timings) == nullptr) {
        timings.push_back(&row);
      }
    }
  }
  return timings;
}

// A step is a share of one decision for all environments, and lies in one minibatch each epoch.
void count_in_steps(SweepPoint& point, const Result& inference, const Question& question) {
  const auto in_a_step = [&](double update, double decision) {
    return update * question.epochs / point.batch + decision / question.environments;
  };
  point.inference_seconds = inference.seconds->value;
  const std::vector<double> decisions = log_medians(inference.samples);
  point.samples.resize(std::min(point.samples.size(), decisions.size()));
  for (std::size_t generation = 0; generation < point.samples.size(); ++generation) {
    for (double& seconds : point.samples[generation]) {
      seconds = in_a_step(seconds, std::exp(decisions[generation]));
    }
  }
  PointFigures& figures = *point.figures;
  figures.flops = in_a_step(figures.flops, inference.flops);
  figures.joules = figures.joules && inference.joules()
                       ? std::optional(in_a_step(*figures.joules, *inference.joules()))
                       : std::nullopt;
}

// A product's rows count as samples, and so does a step in an environment.
double samples_in_a_unit(const SweepSize& size) {
  const auto* model = std::get_if<Model>(&size.the_case.problem);
  return static_cast<double>(model != nullptr ? model->samples() : size.inference ? 1 : size.batch);
}

void add_rates_and_costs(SweepPoint& point, double samples, const Question& question) {
  const double seconds = point.seconds->value;
  PointFigures& figures = *point.figures;
  figures.samples_per_second = samples / seconds;
  if (question.samples) {
    figures.total_seconds = point.startup_seconds +
                            std::ceil(static_cast<double>(*question.samples) / samples) * seconds;
  }
  std::optional<double> price = point.gpu ? question.gpu_price : question.cpu_price;
  if (question.prices.contains(point.backend)) price = question.prices.at(point.backend);
  if (!price) return;
  point.cost_per_million = *price / seconds_an_hour * seconds * 1e6;
  if (figures.total_seconds) figures.total_cost = *price / seconds_an_hour * *figures.total_seconds;
}

}  // namespace

std::vector<SweepPoint> sweep_points(const Question& question, const Run& run) {
  std::vector<SweepPoint> points;
  for (const SweepSize& size : sweep_sizes(question)) {
    const Rows inferences = size.inference ? timings_of(*size.inference, run) : Rows();
    for (const Result* row : timings_of(size.the_case, run)) {
      const auto backend = std::ranges::find(run.backends, row->backend, &BackendRecord::name);
      if (backend == run.backends.end()) continue;
      SweepPoint point{
          .case_name = row->key.case_name,
          .batch = size.batch,
          .width = size.width,
          .backend = row->backend,
          .threads = row->key.threads,
          .gpu = backend->details.contains("device"),
          .case_seconds = row->seconds->value,
          .startup_seconds = backend->startup_seconds.value_or(0) + row->setup_seconds.value_or(0),
          .samples = row->samples,
          .figures = PointFigures{.flops = flops(size.the_case), .joules = row->joules()}};
      if (row->model) point.figures->peak_memory_bytes = row->model->peak_memory_bytes;
      if (size.inference) {
        const Result* inference = row_beside(*row, inferences);
        if (inference == nullptr) continue;
        count_in_steps(point, *inference, question);
      }
      point.seconds = mean_of(log_medians(point.samples)).estimate();
      add_rates_and_costs(point, samples_in_a_unit(size), question);
      points.push_back(std::move(point));
    }
  }
  return points;
}

std::vector<SweepPoint> other_precision_points(const Question& question, const Run& run) {
  std::vector<SweepPoint> points;
  for (std::size_t math = 0; math < math_names.size(); ++math) {
    if (Math(math) == question.the_case.math) continue;
    for (SweepPoint& point : sweep_points(in_precision(question, Math(math)), run)) {
      points.emplace_back(std::move(point)).math = math_names[math];
    }
  }
  return points;
}

Estimate speedup_over(const SweepPoint& baseline, const SweepPoint& candidate) {
  // Points that did not share their rounds pair arbitrarily, which only widens the interval.
  return mean_of(paired_log_ratios(baseline.samples, candidate.samples)).estimate();
}

}  // namespace trainbench
