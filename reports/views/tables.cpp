#include "reports/views/tables.h"

#include <fmt/format.h>

#include <algorithm>

#include "reports/views/notices.h"
#include "reports/views/short_names.h"
#include "reports/views/sweep_views.h"
#include "reports/words.h"

namespace trainbench {
namespace {

TableList skipped_line_tables(const Run& run) {
  Table table{.title = "Lines skipped, since no case computes the same",
              .caption = {{}, {"Skipped, since no case computes the same"}},
              .indent = 4,
              .is_detail = true};
  for (const SkippedLine& line : run.skipped) {
    table.rows.push_back(
        {{Cell{"File", line.file, CellStyle::code}, number_cell("Line", line.line, whole_text),
          number_cell("Calls", line.calls, whole_text),
          number_cell("Logged time", line.time_share, share_text),
          Cell{"Reason", line.reason}.in_sentence().worded("  " + skipped_line_text(line))}});
  }
  return shortened(table, 20, "; `bench list` and the JSON have them all");
}

// Why rows have no time: each failure with its command, and each reason to skip once.
TableList problem_tables(const Run& run) {
  std::vector<TextLine> lines;
  for (const Notice& notice : row_notices(run)) {
    lines.push_back({notice.text, fmt::format("{}: ", notice.state)});
    // Not wrapped, so that it can be pasted.
    if (!notice.reproduce.empty()) lines.push_back({.lead = "  " + notice.reproduce});
  }
  return joined({spaced_paragraph(lines), skipped_line_tables(run)});
}

TableList status_tally(const Run& run) {
  const auto count = [&](Status status) {
    return std::ranges::count(run.results, status, &Result::status);
  };
  return spaced_paragraph(
      {{fmt::format("{} ok, {} wrong, {} failed, {} skipped", count(Status::ok),
                    count(Status::wrong), count(Status::failed), count(Status::skipped))}});
}

}  // namespace

TableList run_tables(const Run& run) {
  const TableList machine = machine_lines(run);
  const TableList problems = joined({short_name_tables(run), problem_tables(run)});
  if (run.kind == "verify") return joined({verification_tables(run), problems, status_tally(run)});
  if (run.kind == "train") {
    return joined({paragraph({{run.machine.cpu}}), machine, training_tables(run), problems});
  }
  const TableList times = timing_tables(run);
  if (run.kind == "play") return joined({play_lines(run), on_pages(times)});
  if (run.kind == "compare") {
    const TableList outcome =
        run.outcome ? spaced_paragraph({{.lead = outcome_text(*run.outcome)}}) : TableList();
    return joined({machine, comparison_tables(run), thread_tables(run), model_tables(run),
                   on_pages(times), problems, outcome});
  }
  if (run.kind == "self-check") {
    return joined({machine, self_check_tables(run), on_pages(times), problems});
  }
  if (run.advice) {
    return joined({advice_tables(run), machine,
                   on_pages(joined({thread_tables(run), model_tables(run), times})), problems});
  }
  return joined({machine, times, sweep_tables(run), thread_tables(run), model_tables(run),
                 total_tables(run), problems});
}

}  // namespace trainbench
