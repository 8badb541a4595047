#include "reports/statistics/sweep.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "reports/words.h"

namespace trainbench {

Points points_as_asked(const Advice& advice) {
  Points points = advice.sweep;
  for (const SweepPoint& point : advice.other_precisions) {
    const auto is_of_backend = [&](const SweepPoint& own) { return own.backend == point.backend; };
    if (point.gpu || point.math != "f32" || std::ranges::any_of(advice.sweep, is_of_backend))
      continue;
    points.push_back(point);
  }
  return points;
}

Points points_in_any_precision(const Advice& advice) {
  Points points = advice.sweep;
  points.insert(points.end(), advice.other_precisions.begin(), advice.other_precisions.end());
  return points;
}

bool has_gpu_point(const Advice& advice) {
  return std::ranges::any_of(advice.sweep, &SweepPoint::gpu) ||
         std::ranges::any_of(advice.other_precisions, &SweepPoint::gpu);
}

std::vector<std::int64_t> batches_of(const Points& points) {
  std::set<std::int64_t> batches;
  for (const SweepPoint& point : points) {
    if (point.width == 0) batches.insert(point.batch);
  }
  return {batches.begin(), batches.end()};
}

std::vector<const SweepPoint*> ranking(const std::vector<SweepPoint>& sweep, std::int64_t width,
                                       std::int64_t batch) {
  std::vector<const SweepPoint*> points;
  for (const SweepPoint& point : sweep) {
    if (point.width == width && point.batch == batch) points.push_back(&point);
  }
  std::ranges::stable_sort(points, {}, [](const SweepPoint* it) { return it->seconds->value; });
  std::vector<const SweepPoint*> best;
  std::set<std::string> seen;
  for (const SweepPoint* point : points) {
    if (seen.insert(point_name(*point)).second) best.push_back(point);
  }
  return best;
}

BestPoints best_of_each_kind(const std::vector<SweepPoint>& sweep, std::int64_t width,
                             std::int64_t batch) {
  BestPoints best;
  for (const SweepPoint* point : ranking(sweep, width, batch)) {
    const SweepPoint*& place = point->gpu ? best.gpu : best.cpu;
    if (place == nullptr) place = point;
  }
  return best;
}

std::string machine_backend(const std::string& backend, const std::string& machine) {
  return machine.empty() ? backend : backend + " of " + machine;
}

std::string point_name(const SweepPoint& point) {
  return machine_backend(point.backend, point.machine) +
         (point.math.empty() ? "" : " in " + point.math);
}

std::string path_name(const SweepPoint& point) {
  return point_name(point) + (point.gpu ? "" : " on " + counted(point.threads, "thread"));
}

std::string math_of(const SweepPoint& point, const Advice& advice) {
  return point.math.empty() ? advice.math : point.math;
}

std::string samples_word(const Advice& advice) { return advice.epochs > 0 ? "steps" : "samples"; }

std::string sample_rate_text(const SweepPoint& point, const Advice& advice) {
  return fmt::format("{} {}/s", rate_text(point.figures->samples_per_second), samples_word(advice));
}

std::string rate_text(const SweepPoint& point) { return rate_text(1 / point.seconds->value); }

std::string cost_text(double cost) {
  return cost == 0 || cost >= 1e-4 ? figure(cost) : fmt::format("{:.2e}", cost);
}

}  // namespace trainbench
