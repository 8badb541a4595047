// Charts along a batch, a swept key or the threads.

#include <algorithm>
#include <set>

#include "reports/formats/html/sections.h"
#include "reports/run/spelling.h"
#include "reports/statistics/grouping.h"
#include "reports/statistics/sweep.h"
#include "reports/views/answers.h"
#include "reports/views/sweep_views.h"
#include "reports/words.h"

namespace trainbench {
namespace {

// With ticks at the lines' own values.
ChartAxis size_axis(const std::string& title, const LineChart& chart, bool is_logarithmic) {
  const std::vector<double> values = chart.x_values();
  const std::set<double> sizes(values.begin(), values.end());
  ChartAxis axis{title, Scale::logarithmic(values), whole_text};
  if (!is_logarithmic) {
    const double room = std::max(0.05 * (*sizes.rbegin() - *sizes.begin()), 0.01);
    axis.scale = {*sizes.begin() - room, *sizes.rbegin() + room};
  }
  axis.scale.ticks.assign(sizes.begin(), sizes.end());
  return axis;
}

Estimate rate_of(double work, const Estimate& seconds) {
  return {work / seconds.value, work / seconds.high, work / seconds.low};
}

ChartAxis rate_axis(const std::string& title, const LineChart& chart) {
  return {title, Scale::linear(chart.y_values()), short_count};
}

// Each back end at its best thread count for each batch.
std::vector<ChartLine> advice_lines(const Advice& advice, std::int64_t width, bool of_rates) {
  Points points = points_in_any_precision(advice);
  std::erase_if(points, [&](const SweepPoint& point) {
    return point.width != width || (of_rates && !point.figures);
  });
  std::ranges::stable_sort(points, {}, [](const SweepPoint& point) {
    return std::pair(point.batch, point.seconds->value);
  });
  std::vector<ChartLine> lines;
  for (const SweepPoint& point : points) {
    std::vector<ChartPoint>& line = find_or_add(lines, &ChartLine::name, point_name(point)).points;
    const auto batch = static_cast<double>(point.batch);
    if (!line.empty() && line.back().x == batch) continue;
    const Estimate& seconds = *point.seconds;
    const bool is_recommended = width == 0 && advice.recommended &&
                                advice.recommended->batch == point.batch &&
                                point_name(*advice.recommended) == point_name(point);
    line.push_back(
        {batch,
         of_rates ? rate_of(point.figures->samples_per_second * seconds.value, seconds) : seconds,
         fmt::format("{}, batch {}: {}", path_name(point), point.batch,
                     of_rates ? sample_rate_text(point, advice) : duration_text(seconds.value)),
         is_recommended});
  }
  return lines;
}

Html advice_time_chart(const Advice& advice, const Crossover& crossover, Palette& palette) {
  LineChart chart{respelt(advice.case_name, "batch", ""),
                  advice_lines(advice, crossover.width, /*of_rates=*/false)};
  if (chart.lines.empty()) return {};
  if (crossover.width != 0) chart.title += fmt::format(" at width {}", crossover.width);
  if (crossover.width == 0 && advice.gpu_targets.size() > 1 && advice.gpu_targets[0].price_ratio) {
    ChartLine& line = chart.lines.emplace_back(ChartLine{"a GPU pays below this", {}, true});
    for (const GpuTarget& target : advice.gpu_targets) {
      line.points.push_back({static_cast<double>(target.batch), exactly(target.seconds)});
    }
  }
  chart.x = size_axis("batch size", chart, true);
  chart.y = time_axis(fmt::format("time for one {}; lower is better", advice.unit), chart);
  const bool falls_back =
      crossover.width == 0 && advice.best_precision && crossover.gpu_wins == GpuWins::unmeasured;
  const Crossover& marked = falls_back ? advice.best_precision->crossover : crossover;
  if (marked.gpu_wins == GpuWins::from_batch && marked.high) {
    chart.marks.push_back({static_cast<double>(marked.low.value_or(0)),
                           static_cast<double>(*marked.high),
                           fmt::format("GPU ahead from {}", *marked.high),
                           "The crossover lies in the shaded stretch"});
    if (!advice.other_precisions.empty()) {
      chart.note = falls_back ? "The crossover is that of each side's best precision."
                              : fmt::format("The crossover is that in {}.", advice.math);
    }
  }
  return line_chart(chart, palette);
}

Html advice_rate_chart(const Advice& advice, Palette& palette) {
  LineChart chart{respelt(advice.case_name, "batch", ""),
                  advice_lines(advice, 0, /*of_rates=*/true)};
  // Where a sample is the unit, it would only mirror the times.
  if (chart.lines.empty() || advice.epochs > 0) return {};
  chart.x = size_axis("batch size", chart, true);
  chart.y = rate_axis("samples a second; higher is better", chart);
  return line_chart(chart, palette);
}

LineChart curve_chart(const SweepCurve& curve, bool of_rates) {
  LineChart chart{key_text(curve.key, true)};
  for (const CurveStep& step : curve.steps) {
    for (const Result* row : step.rows) {
      const Estimate& seconds = *row->seconds;
      const std::optional<double> rate = throughput_of(*row);
      if (of_rates && !rate) continue;
      find_or_add(chart.lines, &ChartLine::name, row->backend)
          .points.push_back({static_cast<double>(step.value),
                             of_rates ? rate_of(*rate * seconds.value, seconds) : seconds,
                             fmt::format("{}, {}={}: {}", row->backend, curve.swept_key, step.value,
                                         of_rates ? rate_text(*rate) + ' ' + throughput_unit(*row)
                                                  : duration_text(seconds.value))});
    }
  }
  if (chart.lines.empty()) return chart;
  const std::vector<CurveStep>& steps = curve.steps;
  const bool doubles =
      steps[0].value > 0 && steps.back().value / 2 >= steps[steps.size() - 2].value;
  chart.x = size_axis(curve.swept_key, chart, doubles);
  chart.y = of_rates ? rate_axis(throughput_unit(*steps[0].rows[0]) + "; higher is better", chart)
                     : time_axis("time; lower is better", chart);
  for (const CurveLead& lead : curve.leads) {
    if (!lead.beaten_at) continue;
    chart.marks.push_back({static_cast<double>(*lead.beaten_at), static_cast<double>(lead.first),
                           std::to_string(lead.first),
                           fmt::format("{} takes the lead in the shaded stretch", lead.backend)});
  }
  if (!of_rates) chart.note = leads_text(curve) + '.';
  return chart;
}

// One case's gains, whatever their threads.
struct CaseGains {
  std::string title;
  std::vector<const ThreadScaling*> gains;
};

std::string thread_gain_text(const ThreadScaling& gain) {
  return fmt::format("{}, efficiency {}", ratio_text(gain.speedup.value),
                     share_text(gain.efficiency));
}

Html thread_line_chart(const CaseGains& of_case, Palette& palette) {
  LineChart chart{of_case.title};
  const int base = of_case.gains[0]->base_threads;
  std::set<int> counts{base};
  for (const ThreadScaling* gain : of_case.gains) {
    std::vector<ChartPoint>& line =
        find_or_add(chart.lines, &ChartLine::name, gain->backend).points;
    if (line.empty()) line.push_back({static_cast<double>(gain->base_threads), exactly(1)});
    line.push_back({static_cast<double>(gain->key.threads), gain->speedup,
                    fmt::format("{} on {}: {}", gain->backend, counted(gain->key.threads, "thread"),
                                thread_gain_text(*gain))});
    std::ranges::sort(line, {}, &ChartPoint::x);
    counts.insert(gain->key.threads);
  }
  ChartLine& ideal = chart.lines.emplace_back(ChartLine{"in proportion", {}, true});
  for (const double count : counts) ideal.points.push_back({count, exactly(count / base)});
  chart.x = size_axis("threads", chart, false);
  chart.y = {"speed-up", Scale::linear(chart.y_values()),
             [](double tick) { return fmt::format("{:g}x", tick); }};
  return line_chart(chart, palette);
}

// Two counts would make lines of two points.
Html thread_bar_charts(const std::vector<CaseGains>& cases, Palette& palette) {
  std::vector<BarGroup> groups;
  std::vector<double> extent{0.9};
  for (const auto& [title, gains] : cases) {
    BarGroup& group = groups.emplace_back(
        BarGroup{fmt::format("{}, {} against {}", title, counted(gains[0]->key.threads, "thread"),
                             gains[0]->base_threads)});
    for (const ThreadScaling* gain : gains) {
      group.bars.push_back({gain->backend, gain->speedup, thread_gain_text(*gain)});
      add_extent(gain->speedup, extent);
      extent.push_back(static_cast<double>(gain->key.threads) / gain->base_threads);
    }
  }
  return bar_charts(
      groups, Scale::logarithmic(extent), 1, [](double tick) { return fmt::format("{:g}x", tick); },
      palette);
}

}  // namespace

PageSection advice_section(const Run& run, Palette& palette) {
  Html body;
  bool has_gpu = false;
  for (const Advice* advice : run.all_advice()) {
    Html charts = advice_time_chart(*advice, advice->crossover, palette);
    charts += advice_rate_chart(*advice, palette);
    for (const Crossover& crossover : advice->by_width) {
      charts += advice_time_chart(*advice, crossover, palette);
    }
    if (!run.further_advice.empty()) {
      body += html("<h3 class='case'>{}</h3>{}", advice->case_name,
                   answers_html(advice_answers(*advice)));
    }
    if (!charts.empty()) body += html("<div class='cards wide tall'>{}</div>", charts);
    has_gpu |= has_gpu_point(*advice);
  }
  return {
      "Time against batch size",
      fmt::format("Each back end at its best thread count; a ring marks what is recommended. {}",
                  has_gpu ? "Where the GPU overtakes the CPU, the stretch is shaded."
                          : "No GPU was measured, so there is no crossover."),
      body};
}

PageSection sweep_section(const Run& run, Palette& palette) {
  std::vector<LineChart> charts;
  for (const SweepCurve& curve : sweep_curves(run)) {
    for (const bool of_rates : {false, true}) {
      LineChart chart = curve_chart(curve, of_rates);
      if (!chart.lines.empty()) charts.push_back(std::move(chart));
    }
  }
  if (charts.empty()) return {};
  PageSection section{"Sweeps",
                      "A back end leads until another is clearly faster. Where the lead changes, "
                      "the crossover lies in the shaded stretch."};
  limit_charts(charts, section);
  Html cards;
  for (const LineChart& chart : charts) cards += line_chart(chart, palette);
  section.body = html("<div class='cards wide tall'>{}</div>", cards);
  return section;
}

PageSection thread_section(const Run& run, Palette& palette) {
  std::vector<CaseGains> cases;
  std::set<int> counts;
  for (const ThreadScaling& gain : run.thread_scaling) {
    if (!is_featured(gain.key, run, /*on_any_threads=*/true) || gain.base_threads < 1) continue;
    const std::string ranks = gain.key.ranks > 1 ? " on " + counted(gain.key.ranks, "rank") : "";
    find_or_add(cases, &CaseGains::title, gain.key.case_name + ranks).gains.push_back(&gain);
    counts.insert(gain.key.threads);
  }
  if (cases.empty()) return {};
  PageSection section{"Thread scaling",
                      "Each back end's speed against its own on the fewest threads. At an "
                      "efficiency of 100% it grows in proportion to them."};
  limit_charts(cases, section);
  if (counts.size() == 1) {
    section.body = thread_bar_charts(cases, palette);
    return section;
  }
  Html cards;
  for (const CaseGains& of_case : cases) cards += thread_line_chart(of_case, palette);
  section.body = html("<div class='cards wide'>{}</div>", cards);
  return section;
}

}  // namespace trainbench
