#include "reports/views/history.h"

#include <fmt/format.h>

#include <algorithm>

#include "reports/run/names.h"
#include "reports/statistics/differences.h"
#include "reports/statistics/grouping.h"
#include "reports/statistics/series.h"
#include "reports/views/answers.h"
#include "reports/words.h"

namespace trainbench {
namespace {

std::string history_title(const Result& row) {
  std::string title = key_text(row.key, true);
  if (!row.training) return title;
  return fmt::format("{}, seed {}, for one step", title, row.training->seed);
}

std::string row_change(const Result& before, const Result& after, bool is_same_build) {
  if (before.revision != after.revision) {
    return fmt::format("revision {} → {}", before.revision, after.revision);
  }
  if (before.digest != after.digest) return "another model";
  // Within one build, a tuner may pick another of two equal kernels every night.
  if (is_same_build || !kernels_differ(before, after)) return "";
  return fmt::format("kernel {} → {}", before.kernel, after.kernel);
}

void note_row_changes(HistoryLine& line, Runs runs) {
  const HistoryPoint* last_timed = nullptr;
  for (HistoryPoint& point : line.points) {
    if (point.row->status != Status::ok) continue;
    if (last_timed != nullptr) {
      const bool is_same =
          is_same_build(runs[last_timed->run], runs[point.run], point.row->backend);
      point.change = row_change(*last_timed->row, *point.row, is_same);
    }
    last_timed = &point;
  }
}

std::vector<CaseHistory> case_histories(Runs runs) {
  const bool one_cpu = std::ranges::all_of(
      runs, [&](const Run& run) { return run.machine.cpu == runs[0].machine.cpu; });
  std::vector<CaseHistory> cases;
  std::map<std::string, std::size_t> places;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    for (const Result& row : runs[index].results) {
      if (row.status == Status::skipped || is_only_checked(row)) continue;
      const auto [place, is_new] = places.try_emplace(history_title(row), cases.size());
      if (is_new) cases.push_back({place->first});
      const std::string name = row.backend + (one_cpu ? "" : " on " + runs[index].machine.cpu);
      find_or_add(cases[place->second].lines, &HistoryLine::name, name)
          .points.push_back({index, &row});
    }
  }
  for (CaseHistory& history : cases) {
    for (HistoryLine& line : history.lines) note_row_changes(line, runs);
  }
  return cases;
}

// `known` brought up to date with a run. It keeps the back ends that the run did not use, and
// lacks what differs every night and explains nothing: the host's name and the worker's checksum.
Run updated_environment(Run known, const Run& run) {
  known.version = run.version;
  known.machine = run.machine;
  known.machine.host.clear();
  for (const BackendRecord& backend : run.backends) {
    if (!backend.unavailable.empty()) continue;
    (find_or_add(known.backends, &BackendRecord::name, backend.name) = backend)
        .worker_checksum.clear();
  }
  return known;
}

std::vector<EnvironmentChange> environment_changes(Runs runs) {
  std::vector<EnvironmentChange> changes;
  std::map<std::string, Run> known_by_cpu;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const auto [known, is_new] = known_by_cpu.try_emplace(runs[index].machine.cpu);
    Run updated = updated_environment(known->second, runs[index]);
    std::vector<Difference> differences = run_differences(known->second, updated);
    if (!is_new && !differences.empty()) changes.push_back({index, std::move(differences)});
    known->second = std::move(updated);
  }
  return changes;
}

struct Trend {
  std::optional<double> usual;
  std::optional<double> now;
  std::string last_change;

  std::optional<double> ratio() const {
    return now && usual ? std::optional(*now / *usual) : std::nullopt;
  }
};

Trend trend_of(const HistoryLine& line) {
  const Result& latest = *line.points.back().row;
  std::vector<double> earlier;
  std::string last_change;
  for (const HistoryPoint& point : line.points) {
    const std::optional<double> seconds = tracked_seconds(*point.row);
    // Another revision or model is other work.
    if (seconds && point.row != &latest && point.row->revision == latest.revision &&
        point.row->digest == latest.digest) {
      earlier.push_back(*seconds);
    }
    if (!point.change.empty()) last_change = point.change;
  }
  return {earlier.empty() ? std::nullopt : std::optional(median(earlier)), tracked_seconds(latest),
          last_change};
}

TableRow trend_row(const std::string& title, const HistoryLine& line) {
  const Trend trend = trend_of(line);
  Cell latest_cell = number_cell("Latest", trend.now, duration_text);
  if (!trend.now) latest_cell.text = name_of(line.points.back().row->status);
  return {{Cell{"Case", title, CellStyle::code}, backend_cell(line.name),
           number_cell("Runs", line.points.size(), whole_text),
           number_cell("Median before", trend.usual, duration_text), latest_cell,
           number_cell("Change in time", trend.ratio(),
                       [](double ratio) { return fmt::format("{:+.1f}%", 100 * (ratio - 1)); }),
           Cell{"Last change", trend.last_change}}};
}

}  // namespace

History history_of(Runs runs) { return {runs, case_histories(runs), environment_changes(runs)}; }

std::string run_caption(const Run& run) {
  std::string caption = started_text(run);
  for (const auto& [key, value] : run.labels) caption += fmt::format(", {}={}", key, value);
  return caption;
}

Table change_table(const History& history) {
  Table table{"What changed"};
  for (std::size_t mark = history.changes.size(); mark > 0; --mark) {
    const auto& [run, differences] = history.changes[mark - 1];
    for (const auto& [subject, before, after] : differences) {
      table.rows.push_back({{number_cell("Mark", mark, whole_text),
                             Cell{"Run", run_caption(history.runs[run])}, Cell{"Subject", subject},
                             setting_cell("Before", before), setting_cell("After", after)}});
    }
  }
  return table;
}

Table trend_table(const History& history) {
  Table trends{"The latest times against the earlier ones (unpaired)"};
  for (const auto& [title, lines] : history.cases) {
    for (const HistoryLine& line : lines) trends.rows.push_back(trend_row(title, line));
  }
  return trends;
}

std::optional<Answer> trend_answer(const History& history) {
  std::optional<Answer> answer;
  double worst = 1.1;
  for (const auto& [title, lines] : history.cases) {
    for (const HistoryLine& line : lines) {
      const Trend trend = trend_of(line);
      if (line.points.back().run + 1 < history.runs.size() || !(trend.ratio() > worst)) continue;
      worst = *trend.ratio();
      answer =
          Answer{title, fmt::format("{} is {} slower than before", line.name, gain_text(worst)),
                 fmt::format("{} against a median of {}: the largest growth in the newest run. The "
                             "runs are unpaired, and bench history tells a step from noise.",
                             duration_text(*trend.now), duration_text(*trend.usual))};
    }
  }
  return answer;
}

}  // namespace trainbench
