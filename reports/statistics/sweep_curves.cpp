#include "reports/statistics/sweep_curves.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "reports/statistics/comparison.h"
#include "reports/statistics/grouping.h"

namespace trainbench {
namespace {

// By back end, the sum of the logarithms of its times.
using Contenders = std::map<std::string, double>;

Contenders still_leading(const Contenders& before, const CurveStep& step) {
  Contenders left;
  for (const Result* row : step.leaders) {
    if (!before.empty() && !before.contains(row->backend)) continue;
    left[row->backend] =
        (before.empty() ? 0 : before.at(row->backend)) + std::log(row->seconds->value);
  }
  return left;
}

std::vector<CurveLead> leads_along(const std::vector<CurveStep>& steps) {
  std::vector<CurveLead> leads;
  for (std::size_t first = 0, end = 0; first < steps.size(); first = end) {
    Contenders contenders;
    for (; end < steps.size(); ++end) {
      Contenders left = still_leading(contenders, steps[end]);
      if (left.empty()) break;
      contenders = std::move(left);
    }
    const auto best = std::ranges::min_element(contenders, {}, &Contenders::value_type::second);
    CurveLead& lead =
        leads.emplace_back(CurveLead{best->first, steps[first].value, steps[end - 1].value});
    for (std::size_t i = 0; i < first; ++i) {
      if (!still_leading({*best}, steps[i]).contains(lead.backend)) lead.beaten_at = steps[i].value;
    }
  }
  return leads;
}

CurveStep curve_step(std::int64_t value, std::span<const Result> rows, double margin) {
  CurveStep step{value, {}, winners(rows, margin)};
  for (const Result& row : rows) {
    if (row.seconds) step.rows.push_back(&row);
  }
  std::ranges::stable_sort(step.rows, {}, [](const Result* row) { return row->seconds->value; });
  if (step.leaders.empty()) step.leaders = step.rows;
  return step;
}

}  // namespace

std::vector<SweepCurve> sweep_curves(const Run& run) {
  if (run.sweeps.empty()) return {};
  std::map<std::string, std::vector<std::span<const Result>>> by_case;
  for (const std::span<const Result> rows : rows_by_key(run.results)) {
    by_case[rows[0].key.case_name].push_back(rows);
  }
  std::vector<SweepCurve> all;
  for (const Sweep& sweep : run.sweeps) {
    std::vector<SweepCurve> curves;
    for (std::size_t i = 0; i < sweep.cases.size(); ++i) {
      for (const std::span<const Result> rows : by_case[sweep.cases[i]]) {
        CurveStep step = curve_step(sweep.values[i], rows, run.margin);
        if (step.rows.empty()) continue;
        Key key = rows[0].key;
        key.case_name = sweep.name;
        find_or_add(curves, &SweepCurve::key, key).steps.push_back(std::move(step));
      }
    }
    for (SweepCurve& curve : curves) {
      if (curve.steps.size() < 2) continue;
      curve.swept_key = sweep.key;
      curve.leads = leads_along(curve.steps);
      all.push_back(std::move(curve));
    }
  }
  return all;
}

}  // namespace trainbench
