#include "reports/views/sweep_views.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "reports/statistics/comparison.h"
#include "reports/statistics/grouping.h"
#include "reports/words.h"

namespace trainbench {
namespace {

std::string top_rate_sentence(const SweepCurve& curve) {
  const CurveStep& top = *std::ranges::max_element(
      curve.steps, {}, [](const CurveStep& step) { return throughput_of(*step.rows[0]); });
  const Result& row = *top.rows[0];
  std::string times = fmt::format("The best time goes from {} to {}.",
                                  duration_text(curve.steps[0].rows[0]->seconds->value),
                                  duration_text(curve.steps.back().rows[0]->seconds->value));
  if (!throughput_of(row)) return times;
  return fmt::format("{} The highest rate is {} {}, on {} at {}={}.", times,
                     rate_text(*throughput_of(row)), throughput_unit(row), row.backend,
                     curve.swept_key, top.value);
}

TableRow curve_row(const SweepCurve& curve, const CurveStep& step, double margin) {
  const Result& best = *step.leaders[0];
  const auto next =
      std::ranges::find_if(step.rows, [&](const Result* row) { return row != &best; });
  std::optional<Estimate> lead;
  if (next != step.rows.end() && best.samples.size() >= 2 && (*next)->samples.size() >= 2) {
    lead = compare_paired(**next, best, margin).speedup;
  }
  const std::string unit = throughput_unit(best);
  return {{Cell{curve.swept_key, std::to_string(step.value), CellStyle::number,
                static_cast<double>(step.value)}
               .in_column(),
           Cell{"Fastest", best.backend, CellStyle::code}.in_column(name_layout).headed("fastest"),
           time_cell("Time", best.seconds).in_column(),
           number_cell(unit, throughput_of(best), [](double rate) { return rate_text(rate); })
               .in_column(),
           Cell{"Next", lead ? (*next)->backend : "", CellStyle::code}
               .in_column(name_layout)
               .headed("next"),
           speedup_cell("Lead", lead).in_column()}};
}

}  // namespace

std::string leads_text(const SweepCurve& curve) {
  constexpr std::size_t most_leads = 3;
  const std::vector<CurveLead>& leads = curve.leads;
  const std::string& key = curve.swept_key;
  if (leads.size() > most_leads) return fmt::format("The lead changes {} times", leads.size() - 1);
  if (leads.size() == 1) {
    const bool is_alone =
        std::ranges::all_of(curve.steps, [](auto& it) { return it.rows.size() == 1; });
    const bool is_clear =
        std::ranges::all_of(curve.steps, [](auto& it) { return it.leaders.size() == 1; });
    return fmt::format("{} {} at every {}", leads[0].backend,
                       is_alone   ? "alone was timed"
                       : is_clear ? "is fastest"
                                  : "is fastest or tied",
                       key);
  }
  std::string text = fmt::format("{} leads up to {}={}", leads[0].backend, key, leads[0].last);
  for (std::size_t i = 1; i < leads.size(); ++i) {
    text += fmt::format(", {}{} from {}={}", i + 1 == leads.size() ? "and " : "", leads[i].backend,
                        key, leads[i].first);
  }
  return text;
}

std::optional<double> throughput_of(const Result& row) {
  return row.model ? row.model->samples_per_second : gigaflops(row.flops, row.seconds);
}

std::string throughput_unit(const Result& row) { return row.model ? "samples/s" : "GFLOP/s"; }

std::vector<Answer> sweep_answers(const Run& run) {
  constexpr std::size_t most_answers = 6;
  std::vector<Answer> found;
  for (const SweepCurve& curve : sweep_curves(run)) {
    if (found.size() == most_answers) break;
    found.push_back({key_text(curve.key, true), leads_text(curve), top_rate_sentence(curve)});
  }
  return found;
}

// Of each case's fastest back end on the most threads.
std::vector<Answer> thread_answers(const Run& run) {
  std::map<std::pair<Key, std::string>, const ThreadScaling*> by_row;
  int most = 0;
  for (const ThreadScaling& gain : run.thread_scaling) {
    if (gain.key.ranks > 1) continue;
    by_row[{gain.key, gain.backend}] = &gain;
    most = std::max(most, gain.key.threads);
  }
  std::vector<const ThreadScaling*> gains;
  for (const std::span<const Result> rows : rows_by_key(run.results)) {
    const Result& fastest = *std::ranges::min_element(
        rows, {}, [](const Result& row) { return value_of(row.seconds).value_or(HUGE_VAL); });
    const auto found = by_row.find({fastest.key, fastest.backend});
    if (fastest.key.threads == most && found != by_row.end()) gains.push_back(found->second);
  }
  if (gains.empty()) return {};
  std::ranges::stable_sort(gains, {},
                           [](const ThreadScaling* gain) { return gain->speedup.value; });
  const ThreadScaling& least = *gains.front();
  const ThreadScaling& best = *gains.back();
  const auto clause = [](const ThreadScaling& gain) {
    return fmt::format("{} on {}, with an efficiency of {}", gain.backend, gain.key.case_name,
                       share_text(gain.efficiency));
  };
  const std::string topic =
      fmt::format("{} against {}", counted(most, "thread"), best.base_threads);
  if (gains.size() == 1) {
    return {
        {topic, ratio_text(best.speedup.value) + " the speed", "That is of " + clause(best) + '.'}};
  }
  return {{topic,
           fmt::format("{} to {} the speed", ratio_text(least.speedup.value),
                       ratio_text(best.speedup.value)),
           fmt::format("Of each case's fastest back end. The most is for {}; the least for {}.",
                       clause(best), clause(least))}};
}

TableList sweep_tables(const Run& run) {
  const bool with_threads = has_several_parallelisms(run.results);
  TableList tables;
  for (const SweepCurve& curve : sweep_curves(run)) {
    const std::string name = key_text(curve.key, with_threads);
    Table table{"The fastest along " + name,
                {TextLine(), {fmt::format("{}: {}", name, leads_text(curve)), "", 4}},
                {},
                Headings::above_rows};
    for (const CurveStep& step : curve.steps)
      table.rows.push_back(curve_row(curve, step, run.margin));
    tables.push_back(std::move(table));
  }
  return tables;
}

TableList thread_tables(const Run& run) {
  if (run.thread_scaling.empty()) return {};
  const std::string title = "What more threads buy";
  const auto case_of = [](const ThreadScaling& gain) { return gain.key.case_name; };
  TableList tables = spaced_paragraph({{title}});
  ColumnLayout names = name_layout;
  for (const ThreadScaling& gain : run.thread_scaling) {
    names.width = std::clamp(gain.backend.size(), names.width, names.max_width);
  }
  Headings headings = Headings::above_caption;
  for (const std::span<const ThreadScaling> gains : neighbours_by(run.thread_scaling, case_of)) {
    Table table{title, {{case_of(gains[0]), "", 4}}, {}, std::exchange(headings, Headings::none)};
    for (const ThreadScaling& gain : gains) {
      const auto ranks = gain.key.ranks > 1 ? std::optional<double>(gain.key.ranks) : std::nullopt;
      table.rows.push_back(
          {{Cell{"Case", gain.key.case_name, CellStyle::code},
            backend_cell(gain.backend).in_column(names),
            number_cell("Ranks", ranks, whole_text).in_note("  on each of {} ranks"),
            number_cell("Threads", gain.key.threads, whole_text).in_column(),
            number_cell("Against", gain.base_threads, whole_text).in_column(),
            speedup_cell("Speed-up", gain.speedup).in_column({2, 24}),
            number_cell("Efficiency", gain.efficiency, share_text).in_column()}});
    }
    tables.push_back(std::move(table));
  }
  return tables;
}

}  // namespace trainbench
