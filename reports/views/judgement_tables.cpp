#include "reports/views/judgement_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "reports/run/names.h"
#include "reports/statistics/nightly/baselines.h"
#include "reports/statistics/series.h"
#include "reports/views/answers.h"
#include "reports/views/history.h"
#include "reports/views/short_names.h"
#include "reports/words.h"

namespace trainbench {
namespace {

constexpr std::size_t most_terminal_rows = 40;
constexpr const char* json_has_more = ", which --format json lists";

std::string signed_percent(double ratio) { return fmt::format("{:+.1f}%", 100 * (ratio - 1)); }
std::string tenths_percent(double fraction) { return fmt::format("{:.1f}%", 100 * fraction); }

Table headed_table(const std::string& title) {
  return {.title = title, .caption = {{}, {title}}, .indent = 6};
}

TableList absence_tables(const Judgement& judgement) {
  Table table = headed_table("Without a time");
  for (const SeriesVerdict& series : judgement.series) {
    if (series.state != SeriesState::wrong && series.state != SeriesState::missing) continue;
    table.rows.push_back(
        {{Cell{"Verdict", std::string(name_of(series.state)), CellStyle::state}.in_sentence(
              "  {}:"),
          Cell{"Series", series.name, CellStyle::code}.in_sentence(" {}"),
          Cell{"Since", series.missing_since != nullptr ? started_text(*series.missing_since) : ""}
              .in_sentence(" since {}"),
          Cell{"Reason", series.reason}.in_sentence("; {}")}});
  }
  return shortened(table, most_terminal_rows, json_has_more);
}

TableRow step_row(const SeriesChange& change, const SeriesVerdict& series) {
  const bool probe_moved = std::abs(std::log(change.ratio() / change.software_ratio)) > 0.01;
  return {{Cell{"Verdict", change_state_text(change), CellStyle::state}.in_sentence("  {}:"),
           Cell{"Series", series.name, CellStyle::code}.in_sentence(" {}"),
           number_cell("Time", change.ratio(), signed_percent).in_sentence(" {}"),
           number_cell("Beyond the probe's",
                       probe_moved ? std::optional(change.software_ratio) : std::nullopt,
                       signed_percent)
               .in_sentence(" ({} beyond the probe's change)"),
           Cell{"Since", started_text(*change.since)}.in_sentence(" since {}"),
           number_cell("Before", change.old_seconds, duration_text).in_sentence("; {}"),
           number_cell("After", change.new_seconds, duration_text).in_sentence(" -> {}")}};
}

TableList step_tables(const Judgement& judgement, bool recovered) {
  Table table = headed_table(recovered ? "What has recovered" : "What changed");
  for (const SeriesChange& change : judgement.changes) {
    if ((change.state == StepState::recovered) != recovered) continue;
    table.rows.push_back(step_row(change, judgement.series[change.series]));
  }
  return shortened(table, recovered ? 5 : most_terminal_rows, json_has_more);
}

TableList step_difference_tables(const Judgement& judgement) {
  Table table = headed_table("What differed between the runs on either side");
  std::set<std::tuple<const Run*, std::string, std::string, std::string>> listed;
  std::set<const Run*> dates;
  const auto add = [&](const SeriesChange& change, const Difference& difference) {
    const auto& [subject, before, after] = difference;
    if (!listed.emplace(change.since, subject, before, after).second) return;
    dates.insert(change.since);
    const auto value = [&](const char* column, const std::string& text) {
      return before == after ? Cell{column} : setting_cell(column, text);
    };
    table.rows.push_back(
        {{Cell{"Since", started_text(*change.since)}.in_sentence("  {},"),
          Cell{"Subject", subject}.in_sentence(" {}"), value("Before", before).in_sentence(": {}"),
          value("After", after).in_sentence(" -> {}")}});
  };
  for (const SeriesChange& change : judgement.changes) {
    if (change.state == StepState::recovered) continue;
    for (const Difference& difference : change.differences) add(change, difference);
  }
  for (const SeriesChange& change : judgement.changes) {
    if (change.state == StepState::recovered || dates.contains(change.since)) continue;
    add(change, {"nothing that a run records"});
  }
  return shortened(table, most_terminal_rows, json_has_more);
}

TableRow series_row(const SeriesVerdict& series) {
  const std::optional<SeriesSteps>& measured = series.measured;
  const auto figure_of = [&](double SeriesSteps::* member) {
    return measured ? std::optional((*measured).*member) : std::nullopt;
  };
  const auto newest = series.points.empty() ? std::nullopt : tracked_seconds(*series.row);
  return {{Cell{"Verdict", std::string(name_of(series.state)), CellStyle::state}.in_column(
               {.flush_left = true}),
           number_cell("Newest", newest, duration_text).in_column(),
           number_cell("Usual", figure_of(&SeriesSteps::usual_seconds), duration_text).in_column(),
           number_cell("Noise", figure_of(&SeriesSteps::noise), tenths_percent).in_column(),
           number_cell("Visible", figure_of(&SeriesSteps::smallest_change), share_text).in_column(),
           Cell{"Series", series.name, CellStyle::code}.in_column({.flush_left = true}),
           Cell{"Note", measured ? "" : series.reason}}};
}

// The worst first.
std::vector<const SeriesChange*> open_changes(const Judgement& judgement) {
  std::vector<const SeriesChange*> open;
  for (const SeriesChange& change : judgement.changes) {
    if (change.is_open()) open.push_back(&change);
  }
  std::ranges::stable_sort(open, std::greater(), &SeriesChange::software_ratio);
  return open;
}

std::string slow_down_text(const SeriesChange& change) {
  // Where the machine became faster meanwhile, the time itself may not have grown.
  const bool has_grown = change.ratio() > 1;
  return fmt::format("{} slower{} since {:.10}",
                     gain_text(has_grown ? change.ratio() : change.software_ratio),
                     has_grown ? "" : " against the probe", change.since->started);
}

}  // namespace

Headline judgement_headline(const Judgement& judgement) {
  const std::string state(name_of(judgement.outcome));
  const std::vector<const SeriesChange*> open = open_changes(judgement);
  if (judgement.outcome == SeriesState::ok) return {"No series is slower than is accepted"};
  if (judgement.outcome == SeriesState::learning) return {"There are too few runs to judge"};
  if (judgement.outcome == SeriesState::slower && !open.empty()) {
    const Result& row = *judgement.series[open[0]->series].row;
    return {fmt::format("{} is {}", row.backend, slow_down_text(*open[0])), key_text(row.key, true),
            state};
  }
  const auto count = std::ranges::count(judgement.series, judgement.outcome, &SeriesVerdict::state);
  if (count == 0) return {"No verdict", judgement.reason, state};
  return {fmt::format("{} of {} series {} {}", count, judgement.series.size(),
                      count == 1 ? "is" : "are", state),
          "", state};
}

std::vector<Answer> judgement_answers(const Judgement& judgement) {
  constexpr std::size_t most_regressions = 3;
  constexpr std::size_t most_differences = 2;
  const std::string outcome(name_of(judgement.outcome));
  std::vector<Answer> found{{"Outcome", outcome, judgement.reason, "", outcome}};
  for (const SeriesChange* change : open_changes(judgement)) {
    if (found.size() > most_regressions) break;
    std::string detail = fmt::format("From {} to {}.", duration_text(change->old_seconds),
                                     duration_text(change->new_seconds));
    const std::vector<Difference>& differences = change->differences;
    if (differences.empty()) detail += " Nothing that a run records changed with it.";
    for (std::size_t i = 0; i < std::min(differences.size(), most_differences); ++i) {
      const auto& [subject, before, after] = differences[i];
      detail += fmt::format("{} {}", i == 0 ? " What changed with it:" : ";", subject);
      if (before != after) detail += fmt::format(", {} → {}", before, after);
    }
    if (differences.size() > most_differences) {
      detail += fmt::format("; and {} more", differences.size() - most_differences);
    }
    found.push_back({judgement.series[change->series].name, slow_down_text(*change),
                     detail + (differences.empty() ? "" : "."), "", "slower"});
  }
  return found;
}

std::string judgement_subtitle(const Judgement& judgement) {
  const Run& newest = judgement.runs.back();
  return fmt::format("{}; the newest is of {}, on {}", counted(std::ssize(judgement.runs), "run"),
                     run_caption(newest), machine_name(newest));
}

std::string judgement_outcome_text(const Judgement& judgement) {
  return printable(fmt::format("Outcome: {}. {}", name_of(judgement.outcome), judgement.reason));
}

std::string change_state_text(const SeriesChange& change) {
  if (change.verdict == Verdict::faster) return "faster";
  if (change.is_open()) return "slower";
  return change.state == StepState::accepted ? "accepted" : "recovered";
}

TableList judgement_change_tables(const Judgement& judgement) {
  return joined({absence_tables(judgement), step_tables(judgement, false),
                 step_difference_tables(judgement), step_tables(judgement, true)});
}

TableList judgement_series_tables(const Judgement& judgement) {
  Table table = headed_table("Every series");
  table.headings = Headings::above_rows;
  std::map<std::string, int> learning;
  for (const SeriesVerdict& series : judgement.series) {
    table.rows.push_back(series_row(series));
    if (series.state == SeriesState::learning) ++learning[series.reason];
  }
  std::vector<TextLine> lines;
  for (const auto& [reason, count] : learning) {
    lines.push_back({fmt::format("{} series: {}", count, reason), "  "});
  }
  return joined({spaced_paragraph(lines, "Not judged yet"),
                 shortened(table, 2 * most_terminal_rows, json_has_more),
                 short_name_tables(judgement.runs.back())});
}

}  // namespace trainbench
