#include "bench/compare/sides.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "bench/backends/parallelisms.h"
#include "bench/compare/compare_schedule.h"
#include "bench/measure/measurement.h"
#include "bench/measure/row_measurement.h"
#include "reports/run/run_json.h"
#include "reports/statistics/differences.h"
#include "reports/statistics/outcome.h"
#include "reports/statistics/totals.h"
#include "reports/statistics/unpaired.h"
#include "workloads/input_error.h"

namespace trainbench {
namespace {

SelectedBackend one_backend(const std::string& side, const Cpu& cpu) {
  std::vector<SelectedBackend> chosen = select_backends({side}, cpu);
  if (chosen.size() != 1) {
    throw InputError(fmt::format("'{}' is {} back ends; each side must be one, such as {}", side,
                                 chosen.size(), chosen[0].label));
  }
  return chosen[0];
}

void conclude_live(CompareSchedule& schedule, Run& run) {
  std::map<Parallelism, std::vector<RowPair>> by_parallelism;
  for (std::size_t i = 0; i + 1 < run.results.size(); i += 2) {
    const RowPair pair{&run.results[i], &run.results[i + 1]};
    run.comparisons.push_back(schedule.conclude(*pair.baseline, *pair.candidate));
    if (!run.comparisons.back().speedup) continue;
    by_parallelism[{pair.baseline->key.threads, pair.baseline->key.ranks}].push_back(pair);
  }
  run.outcome = outcome_of(run, run);
  if (by_parallelism.empty()) return;
  for (const auto& [parallelism, pairs] : by_parallelism) {
    run.summary.push_back(summarise_paired(pairs, run.margin));
  }
  run.differences = backend_differences(run.backends[0], run.backends[1]);
  const bool is_same_build = run.differences.empty();
  if (is_same_build) {
    run.findings.push_back({"same-sides", Severity::warning,
                            "the two sides are the same files with the same settings",
                            "if you meant two builds, check that @PLACE names the other one"});
  }
  for (std::size_t i = 0; i < run.comparisons.size(); ++i) {
    if (!run.comparisons[i].speedup) continue;
    add_kernel_difference({&run.results[2 * i], &run.results[2 * i + 1]},
                          run.comparisons[i].verdict, is_same_build, run.differences);
  }
}

void compare_live(const Sides& sides, CaseSelection& selection, Session& session) {
  Run& run = session.run;
  session.backends = {one_backend(sides.baseline, session.cpu),
                      one_backend(sides.candidate, session.cpu)};
  settle_parallelisms(session.backends[0], session.cpu, session.settings, run.findings);
  const std::size_t parallelisms = std::max<std::size_t>(1, session.settings.parallelisms().size());
  CompareSchedule schedule(session.settings.case_seconds, run.margin,
                           selection.cases().size() * parallelisms);
  session.perform([&] { measure(selection.cases(), session, schedule, run); },
                  [&] {
                    conclude_live(schedule, run);
                    if (!selection.is_model) return;
                    run.totals = weighted_totals(run.results, selection.source_shares());
                  });
}

void conclude_unpaired(const Run& baseline, const Run& candidate, CaseSelection& selection,
                       const KeyFilter& keys, double drift, Run& run) {
  compare_runs(baseline, candidate, drift, run);
  add_uncompared_cases(baseline, candidate, selection, keys, run);
  run.outcome = outcome_of(run, run.results.empty() ? candidate : run);
  for (const auto& [side, name] : {std::pair{&baseline, "baseline"}, {&candidate, "candidate"}}) {
    if (!side->partial) continue;
    run.findings.push_back({"partial-side", Severity::warning,
                            fmt::format("the {} is a partial run: it was interrupted, so it may "
                                        "lack rows, and its times rest on fewer generations",
                                        name),
                            "`bench --resume` finishes it"});
  }
  if (run.summary.empty()) {
    run.findings.push_back({"nothing-matches", Severity::warning,
                            "no case was timed on both sides with one back end and thread count",
                            "make both runs with the same --backend, cases and --threads"});
  } else if (run.differences.empty()) {
    run.findings.push_back({"same-sides", Severity::note,
                            "both runs used the same files and settings, on the same machine"});
  }
}

void compare_saved(const Sides& sides, CaseSelection& selection, const KeyFilter& keys,
                   double drift, Session& session) {
  const Run baseline = read_selected_rows(sides.baseline, selection, keys);
  const Run candidate = read_selected_rows(sides.candidate, selection, keys);
  session.draw_on(baseline);
  session.draw_on(candidate);
  session.saves_by_default = false;
  session.run.machine = candidate.machine;
  conclude_unpaired(baseline, candidate, selection, keys, drift, session.run);
  session.publish();
}

// Leaves the rows that a live back end is set against, under that back end's name: those of the
// same name, or of the only back end that has times.
void keep_counterpart(Run& saved, const std::string& label) {
  std::set<std::string> timed;
  for (const Result& row : saved.results) {
    if (row.seconds) timed.insert(row.backend);
  }
  if (!timed.contains(label) && timed.size() != 1) {
    throw InputError(fmt::format("the saved run has no times of {} for these cases", label));
  }
  const std::string counterpart = timed.contains(label) ? label : *timed.begin();
  std::erase_if(saved.results, [&](const Result& row) { return row.backend != counterpart; });
  std::erase_if(saved.backends,
                [&](const BackendRecord& record) { return record.name != counterpart; });
  for (Result& row : saved.results) row.backend = label;
  for (BackendRecord& backend : saved.backends) backend.name = label;
}

// One side is saved, and the other is timed now on what the saved one ran.
void compare_mixed(const Sides& sides, CaseSelection& selection, const KeyFilter& keys,
                   double drift, Session& session) {
  const bool baseline_is_saved = names_a_run(sides.baseline);
  Run saved =
      read_selected_rows(baseline_is_saved ? sides.baseline : sides.candidate, selection, keys);
  session.draw_on(saved);
  session.backends = {
      one_backend(baseline_is_saved ? sides.candidate : sides.baseline, session.cpu)};
  keep_counterpart(saved, session.backends[0].label);

  Settings& settings = session.settings;
  std::set<Parallelism> parallelisms;
  for (const Result& row : saved.results) {
    parallelisms.insert({row.key.threads, row.key.ranks});
    const Case the_case = session.models().saved_case(row.key.case_name);
    const Result now = blank_row({the_case}, session.backends[0], {}, settings);
    require_same_work(baseline_is_saved ? row : now, baseline_is_saved ? now : row);
    selection.add({.the_case = the_case, .name = row.name});
    settings.cold_cache |= row.key.cache == "cold";
    if (row.key.scaling == "weak") settings.scaling = Scaling::weak;
  }
  if (settings.ranks.empty() && settings.threads.empty()) {
    for (const Parallelism parallelism : parallelisms) settings.add(parallelism);
    refuse_remote_cold_cache(settings);
  } else {
    settle_parallelisms(session.backends[0], session.cpu, settings, session.run.findings);
  }
  FixedSchedule schedule(settings.case_seconds);
  session.perform([&] { measure(selection.cases(), session, schedule, session.run); },
                  [&] {
                    const Run live = session.run;
                    conclude_unpaired(baseline_is_saved ? saved : live,
                                      baseline_is_saved ? live : saved, selection, keys, drift,
                                      session.run);
                  });
}

}  // namespace

bool names_a_run(const std::string& side) {
  const std::filesystem::path path = side;
  std::error_code unusable;
  if (is_regular_file(path, unusable) || holds_run(path)) return true;
  // No back end's name looks like a path, so a mistyped one gets the right message.
  return side.substr(0, side.find_first_of("@+")).find_first_of("/.") != std::string::npos;
}

void compare_sides(CaseSelection& selection, const KeyFilter& keys, double drift,
                   Session& session) {
  const Sides sides = *session.run.sides;
  const int saved_count =
      (names_a_run(sides.baseline) ? 1 : 0) + (names_a_run(sides.candidate) ? 1 : 0);
  if (saved_count == 2) compare_saved(sides, selection, keys, drift, session);
  if (saved_count == 1) compare_mixed(sides, selection, keys, drift, session);
  if (saved_count == 0) compare_live(sides, selection, session);
}

}  // namespace trainbench
