#include <algorithm>

#include "reports/formats/html/sections.h"
#include "reports/run/names.h"
#include "reports/statistics/comparison.h"
#include "reports/statistics/grouping.h"
#include "reports/statistics/training_summary.h"
#include "reports/words.h"

namespace trainbench {
namespace {

// Its sweep has a chart.
bool is_swept(const Key& key, const Run& run) {
  return std::ranges::any_of(run.sweeps, [&](const Sweep& sweep) {
    return std::ranges::count(sweep.cases, key.case_name) > 0;
  });
}

std::vector<double> bar_values(const std::vector<BarGroup>& groups, std::vector<double> values) {
  for (const BarGroup& group : groups) {
    for (const ChartBar& bar : group.bars) {
      if (bar.value) add_extent(*bar.value, values);
    }
  }
  return values;
}

std::vector<BarGroup> mean_groups(const Run& run) {
  std::vector<BarGroup> groups;
  for (const Summary& mean : run.summary) {
    if (mean.cases < 2) continue;
    const std::string title =
        fmt::format("Geometric mean of {} on {}, against {}", counted(mean.cases, "case"),
                    parallelism_text(mean.threads, mean.ranks),
                    mean.paired ? mean.baseline : "the baseline run");
    find_or_add(groups, &BarGroup::title, title)
        .bars.push_back({mean.candidate, mean.speedup, speedup_text(mean.speedup)});
  }
  return groups;
}

void add_verdict_groups(const Run& run, std::vector<BarGroup>& groups) {
  for (const Comparison& comparison : run.comparisons) {
    const std::string title = key_text(comparison.key, true);
    if (groups.empty() || groups.back().title != title) groups.push_back({title});
    groups.back().bars.push_back(
        {comparison.candidate, comparison.speedup,
         fmt::format("{} {}", comparison.speedup ? speedup_text(*comparison.speedup) : "",
                     name_of(comparison.verdict)),
         comparison.verdict == Verdict::faster || comparison.verdict == Verdict::slower});
  }
}

void add_case_groups(const Run& run, std::vector<BarGroup>& groups) {
  const ComparisonIndex comparisons(run);
  const bool with_threads = has_several_parallelisms(run.results);
  for (const std::span<const Result> rows : rows_by_key(run.results)) {
    const std::vector<const Result*> leaders = winners(rows, run.margin);
    if (leaders.empty() || is_swept(rows[0].key, run)) continue;
    BarGroup& group = groups.emplace_back(BarGroup{case_caption(rows[0], with_threads)});
    for (const Result& row : rows) {
      if (row.status == Status::skipped) continue;
      ChartBar& bar = group.bars.emplace_back(ChartBar{row.backend});
      bar.text = name_of(row.status);
      bar.emphasised = std::ranges::count(leaders, &row) > 0;
      if (!row.seconds) continue;
      bar.value = comparisons.speedup_of(row);
      bar.text =
          bar.value ? speedup_text(*bar.value) : "baseline, " + duration_text(row.seconds->value);
    }
  }
}

}  // namespace

PageSection speedup_section(const Run& run, Palette& palette) {
  if (run.comparisons.empty() || run.advice || run.kind == "self-check") return {};
  PageSection section{"Speed-ups",
                      "The baseline's time over each back end's, with its confidence interval."};
  std::vector<BarGroup> groups = mean_groups(run);
  if (run.kind == "compare" || run.kind == "train") {
    add_verdict_groups(run, groups);
  } else {
    add_case_groups(run, groups);
    section.explanation += " The fastest, and those tied with it, are in bold.";
  }
  if (groups.empty()) return {};
  limit_charts(groups, section);
  section.body = bar_charts(
      groups, Scale::logarithmic(bar_values(groups, {0.9, 1.1})), 1,
      [](double tick) { return fmt::format("{:g}x", tick); }, palette);
  return section;
}

PageSection peak_section(const Run& run, Palette& palette) {
  if (run.advice) return {};
  PageSection section{"Share of the peak",
                      "FLOP/s as a share of what the hardware can do. A CPU's peak is measured "
                      "in the same rounds as the case."};
  const bool with_threads = has_several_parallelisms(run.results);
  std::vector<BarGroup> groups;
  for (const std::span<const Result> rows : rows_by_key(run.results)) {
    BarGroup group{case_caption(rows[0], with_threads)};
    for (const Result& row : rows) {
      if (!row.seconds || !row.peak_fraction) continue;
      group.bars.push_back({row.backend, exactly(*row.peak_fraction),
                            fmt::format("{}, {} GFLOP/s", share_text(*row.peak_fraction),
                                        giga_text(row.flops / row.seconds->value))});
    }
    if (!group.bars.empty() && !is_swept(rows[0].key, run)) groups.push_back(std::move(group));
  }
  if (groups.empty()) return {};
  limit_charts(groups, section);
  section.body = bar_charts(groups, Scale::linear(bar_values(groups, {1})), 0, share_text, palette);
  return section;
}

PageSection training_speed_section(const Run& run, Palette& palette) {
  std::vector<BarGroup> groups;
  for (const std::span<const Result> rows : rows_by_key(run.results)) {
    for (const TrainingSummary& side : summarise_trainings(rows)) {
      find_or_add(groups, &BarGroup::title, key_text(rows[0].key, true))
          .bars.push_back({side.backend(), exactly(side.steps_per_second),
                           whole_text(side.steps_per_second) + " steps/s"});
    }
  }
  if (groups.empty()) return {};
  return {"Training speed",
          "Steps a second over a fixed number of steps; the median of the seeds. Unlike the time "
          "to the goal, it does not depend on luck.",
          bar_charts(groups, Scale::linear(bar_values(groups, {})), 0, short_count, palette)};
}

std::string short_count(double count) {
  if (count >= 1e6) return fmt::format("{:g}M", count / 1e6);
  return count >= 1e3 ? fmt::format("{:g}k", count / 1e3) : fmt::format("{:g}", count);
}

}  // namespace trainbench
