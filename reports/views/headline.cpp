#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "reports/statistics/comparison.h"
#include "reports/views/answers.h"
#include "reports/views/sweep_views.h"
#include "reports/words.h"

namespace trainbench {
namespace {

std::string all_of_text(std::int64_t count, const std::string& noun) {
  return count == 2 ? "both " + noun + 's' : "all " + counted(count, noun);
}

std::optional<Headline> failure_headline(const Run& run) {
  std::vector<const Result*> bad;
  for (const Result& row : run.results) {
    if (row.status == Status::wrong || row.status == Status::failed) bad.push_back(&row);
  }
  if (bad.empty()) return std::nullopt;
  return Headline{fmt::format("{} {}", bad[0]->backend,
                              bad[0]->status == Status::wrong ? "is wrong" : "failed"),
                  bad[0]->key.case_name +
                      (bad.size() > 1 ? fmt::format(", one of {} such rows", bad.size()) : ""),
                  "wrong"};
}

Headline comparison_headline(const Run& run) {
  const std::string all = counted(std::ssize(run.comparisons), "comparison");
  if (const auto slower = regressions_of(run); !slower.empty()) {
    return {
        change_text(*slower[0], run),
        slower[0]->key.case_name +
            (slower.size() > 1 ? fmt::format(", the worst of {} slow-downs", slower.size()) : ""),
        "slower"};
  }
  if (run.outcome && run.outcome->verdict != OutcomeKind::ok) {
    const int open = run.outcome->missing + run.outcome->noisy;
    if (open == 0 || run.outcome->verdict == OutcomeKind::wrong) {
      return {"No verdict", run.outcome->reason, "missing"};
    }
    return {fmt::format("No slow-down was found, but {} of {} cannot rule one out", open, all), "",
            "missing"};
  }
  const auto faster = std::ranges::count(run.comparisons, Verdict::faster, &Comparison::verdict);
  if (faster == 0) return {"Nothing is slower in " + all};
  const Comparison& best = *std::ranges::max_element(
      run.comparisons, {}, [](const Comparison& it) { return value_of(it.speedup); });
  if (run.comparisons.size() == 1 && best.speedup) {
    return {change_text(best, run), best.key.case_name};
  }
  return {fmt::format("{} is faster in {} of {}, and slower in none",
                      run.sides ? run.sides->candidate : best.candidate, faster, all)};
}

Headline advice_headline(const Run& run) {
  std::set<std::string> backends;
  for (const Advice* advice : run.all_advice()) {
    backends.insert(advice->recommended ? advice->recommended->backend : "");
  }
  if (run.further_advice.empty()) {
    const std::string text = recommendation_text(*run.advice);
    return {text.empty() ? "Advice" : text, run.advice->case_name};
  }
  const std::string cases = all_of_text(std::ssize(run.further_advice) + 1, "case");
  if (backends.size() > 1 || backends.begin()->empty())
    return {"No one back end is best for " + cases};
  return {fmt::format("{} is best for {}", *backends.begin(), cases)};
}

// Nothing unless back ends met.
std::optional<Headline> winner_headline(const Run& run) {
  struct Wins {
    int clear = 0;
    int all = 0;
  };
  std::map<std::string, Wins> wins;
  int contests = 0;
  for (const std::span<const Result> rows : rows_by_key(run.results)) {
    const std::vector<const Result*> leaders = winners(rows, run.margin);
    contests += leaders.empty() ? 0 : 1;
    for (const Result* row : leaders) {
      ++wins[row->backend].all;
      wins[row->backend].clear += leaders.size() == 1 ? 1 : 0;
    }
  }
  if (contests < 2) return std::nullopt;
  const auto& [backend, won] = *std::ranges::max_element(
      wins, {}, [](const auto& it) { return std::pair(it.second.all, it.second.clear); });
  if (won.clear == 0) return Headline{"No back end is clearly ahead of the others"};
  const std::string noun = has_several_parallelisms(run.results) ? "comparison" : "case";
  return Headline{
      fmt::format("{} is fastest{} in {}", backend, won.clear < won.all ? " or tied" : "",
                  won.all == contests ? all_of_text(contests, noun)
                                      : fmt::format("{} of {}", won.all, counted(contests, noun)))};
}

}  // namespace

Headline headline_of(const Run& run) {
  // Advice stands although its largest batch may have failed; the notices say so.
  if (run.advice) return advice_headline(run);
  if (const auto failure = failure_headline(run)) return *failure;
  if (run.kind == "compare") return comparison_headline(run);
  if (run.kind == "run") {
    const std::vector<SweepCurve> curves = sweep_curves(run);
    if (run.sweeps.size() == 1 && !curves.empty()) {
      const SweepCurve& curve = *std::ranges::max_element(curves, {}, &SweepCurve::key);
      return {leads_text(curve), key_text(curve.key, true)};
    }
    if (const auto winner = winner_headline(run)) return *winner;
  }
  const Answer first = answers(run)[0];
  return {first.headline, first.topic};
}

}  // namespace trainbench
