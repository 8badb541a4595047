#include <algorithm>
#include <cmath>
#include <ranges>

#include "reports/formats/html/sections.h"
#include "reports/run/names.h"
#include "reports/statistics/grouping.h"
#include "reports/statistics/series.h"
#include "reports/views/history.h"
#include "reports/views/judgement_tables.h"
#include "reports/words.h"

namespace trainbench {
namespace {

Html learning_chart(const Run& run, bool by_time, Palette& palette) {
  LineChart chart{by_time ? "Return against time" : "Return against steps"};
  for (const Result& row : run.results) {
    if (!row.training || row.training->curve.empty()) continue;
    if (by_time && row.status != Status::ok) continue;
    ChartLine& line = chart.lines.emplace_back(ChartLine{row.backend});
    for (const auto& [steps, seconds, reward] : row.training->curve) {
      line.points.push_back(
          {by_time ? seconds : static_cast<double>(steps), Estimate{reward, reward, reward}});
    }
    const CurvePoint& last = row.training->curve.back();
    line.points.back().tip = fmt::format("{} on {}, seed {}: {} after {} steps", row.backend,
                                         counted(row.key.threads, "thread"), row.training->seed,
                                         figure(last.reward), last.steps);
  }
  if (chart.lines.empty()) return {};
  chart.x = {by_time ? "seconds" : "steps", Scale::linear(chart.x_values()), short_count};
  chart.y = {"mean return", Scale::linear(chart.y_values()), short_count};
  return line_chart(chart, palette);
}

ChartLine history_line(const HistoryLine& past, Runs runs) {
  // A longer line is drawn bare, but for its latest events, or a year of markers would hide it.
  constexpr std::size_t max_markers = 30;
  ChartLine line{past.name};
  std::size_t markers = 0;
  for (const auto& [run, row, change] : std::views::reverse(past.points)) {
    ChartPoint& drawn = line.points.emplace_back(ChartPoint{static_cast<double>(run)});
    const std::optional<double> seconds = tracked_seconds(*row);
    if (seconds) drawn.y = row->training ? Estimate{*seconds, *seconds, *seconds} : *row->seconds;
    drawn.ringed = !change.empty();
    const bool notable = markers == 0 || drawn.ringed || !seconds;
    if ((past.points.size() > max_markers && !notable) || ++markers > max_markers) continue;
    drawn.tip = fmt::format("{}: {}\n{}\n{}", past.name,
                            seconds ? duration_text(*seconds) : std::string(name_of(row->status)),
                            run_caption(runs[run]), change);
  }
  return line;
}

std::vector<ChartMark> history_marks(const History& history) {
  constexpr std::size_t max_marks = 20;
  std::vector<ChartMark> marks;
  const std::size_t count = history.changes.size();
  for (std::size_t i = count - std::min(count, max_marks); i < count; ++i) {
    const auto& [run, differences] = history.changes[i];
    std::string tip = run_caption(history.runs[run]);
    for (const auto& [subject, before, after] : differences) {
      tip += fmt::format("\n{}: {} → {}", subject, before, after);
    }
    // Between the last run without the change and the first with it.
    const double place = static_cast<double>(run) - 0.5;
    marks.push_back({place, place, std::to_string(i + 1), tip});
  }
  return marks;
}

ChartAxis run_axis(Runs runs) {
  const auto date_of = [](const Run& run) { return run.started.substr(0, run.started.find('T')); };
  const bool one_day = date_of(runs.front()) == date_of(runs.back());
  const auto last = static_cast<double>(runs.size() - 1);
  ChartAxis axis{one_day ? "runs of " + date_of(runs[0]) + ", in order" : "runs, in order",
                 Scale{0, last, {0, last}}};
  if (runs.size() > 4) axis.scale.ticks.push_back(std::floor(last / 2));
  axis.tick_text = [=](double tick) {
    const Run& run = runs[static_cast<std::size_t>(tick)];
    return one_day ? run.started.substr(run.started.find('T') + 1, 5) : date_of(run);
  };
  return axis;
}

}  // namespace

PageSection learning_section(const Run& run, Palette& palette) {
  Html charts = learning_chart(run, false, palette);
  if (charts.empty()) return {};
  charts += learning_chart(run, true, palette);
  return {"Learning curves", "One line for each back end and seed.",
          html("<div class='cards wide tall'>{}</div>", charts)};
}

PageSection step_section(const Judgement& judgement, Palette& palette) {
  const Runs runs = judgement.runs;
  std::vector<LineChart> charts;
  for (const SeriesChange& change : judgement.changes) {
    if (change.state == StepState::recovered) continue;
    const SeriesVerdict& series = judgement.series[change.series];
    LineChart& chart = find_or_add(charts, &LineChart::title, series.name);
    const double place = static_cast<double>(change.since - runs.data()) - 0.5;
    chart.marks.push_back({place, place, change_state_text(change), run_caption(*change.since)});
    if (!chart.lines.empty()) continue;
    HistoryLine line{series.row->backend};
    for (const auto& [run, row] : series.points) {
      line.points.push_back({static_cast<std::size_t>(run - runs.data()), row});
    }
    chart.lines = {history_line(line, runs)};
    chart.x = run_axis(runs);
    chart.y = time_axis("time", chart);
  }
  PageSection section{"Changes", "Steps in time that the machine's probe does not explain.",
                      tables_html(judgement_change_tables(judgement))};
  limit_charts(charts, section);
  Html cards;
  for (const LineChart& chart : charts) cards += line_chart(chart, palette);
  if (!cards.empty()) section.body += html("<div class='cards'>{}</div>", cards);
  return section;
}

PageSection history_section(History history, Palette& palette) {
  const Runs runs = history.runs;
  if (runs.size() < 2) return {};
  PageSection section{"History",
                      counted(std::ssize(runs), "run") +
                          ". A numbered line marks a change of driver, library or system, a ring "
                          "a change of kernel, and a cross a wrong or failed row."};
  if (history.cases.empty()) return {};
  const Html trends = tables_html({trend_table(history)});
  limit_charts(history.cases, section);
  Html charts;
  for (const auto& [title, lines] : history.cases) {
    LineChart chart{.title = title, .marks = history_marks(history), .x = run_axis(runs)};
    for (const HistoryLine& line : lines) chart.lines.push_back(history_line(line, runs));
    chart.y = time_axis("time", chart);
    charts += line_chart(chart, palette);
  }
  section.body =
      html("{}<div class='cards'>{}</div>{}", tables_html({change_table(history)}), charts, trends);
  return section;
}

}  // namespace trainbench
