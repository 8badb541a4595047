#include <fmt/format.h>

#include <algorithm>

#include "reports/run/names.h"
#include "reports/statistics/comparison.h"
#include "reports/statistics/grouping.h"
#include "reports/views/tables.h"
#include "reports/words.h"

namespace trainbench {
namespace {

std::string error_text(double error) { return fmt::format("{:.1e}", error); }

// The cells, and after them what any checked row has.
TableRow result_row(const Result& row, std::vector<Cell> cells,
                    std::string_view error_pattern = "") {
  const auto count = row.count == 1 ? std::nullopt : std::optional<double>(row.count);
  cells.insert(cells.end(),
               {number_cell("Set-up", row.setup_seconds, duration_text)
                    .in_note(row.device_seconds ? "; planned in {}" : ""),
                number_cell("Error", row.error, error_text).in_sentence(error_pattern),
                number_cell("Count", count, whole_text), Cell{"Name", row.name, CellStyle::code},
                Cell{"Kernel", row.kernel, CellStyle::code}});
  TableRow whole = keyed_row(row.key, std::move(cells));
  if (row.status == Status::skipped) whole.shown = Shown::on_pages;
  return whole;
}

// How a row compares with the others of its key.
struct Standing {
  std::optional<Estimate> speedup;
  std::string_view without_speedup;
  std::string_view lead;  // "fastest", "tied" or nothing
};

TableRow timing_row(const Result& row, const ColumnLayout& names, const Standing& standing) {
  const std::string status(standing.lead.empty() ? name_of(row.status) : standing.lead);
  return result_row(
      row, {backend_cell(row.backend).in_column(names), Cell{"Status", status, CellStyle::state},
            time_cell("Time", row.seconds).in_column({1, 9}).otherwise(status),
            number_cell("GFLOP/s", gigaflops(row.flops, row.seconds), figure).in_column({1, 9}),
            number_cell("Peak", row.peak_fraction, share_text).in_column({1, 5}),
            speedup_cell("Speed-up", standing.speedup)
                .in_column({3, 26, true})
                .headed("speed-up (95% interval)")
                .otherwise(row.seconds ? standing.without_speedup : ""),
            Cell{"", std::string(standing.lead)}.in_column(
                {1, 0, true}, standing.lead == "tied" ? "<- {} fastest" : "<- {}"),
            number_cell("Algorithm GB/s", row.algorithm_bytes_per_second, giga_text)
                .in_note("\n    algorithm bandwidth {} GB/s"),
            number_cell("Bus GB/s", row.bus_bytes_per_second, giga_text)
                .in_note(", bus bandwidth {} GB/s"),
            number_cell("Device time", row.device_seconds, duration_text)
                .in_note("\n    {} by the device's clock"),
            // A model's is among its own figures.
            number_cell("Energy", row.joules(), joules_text)
                .in_note(row.model ? "" : "\n    {} of energy")});
}

const Result* timed_stand_in(const Run& run, const Result& skipped) {
  const auto found = std::ranges::find_if(run.stand_ins, [&](const Result& row) {
    return row.stands_in_for == skipped.key.case_name && row.backend == skipped.backend &&
           row.key.threads == skipped.key.threads && row.key.ranks == skipped.key.ranks;
  });
  return found != run.stand_ins.end() && found->seconds ? &*found : nullptr;
}

// What follows a GPU's float32 row in a terminal: its times in other precisions, named by those.
std::vector<TableRow> other_precision_rows(const Run& run, const Result& asked,
                                           const ColumnLayout& names) {
  constexpr std::string_view key = "math=";
  std::vector<TableRow> rows;
  for (Result row : run.other_precisions) {
    const std::string& spelling = row.key.case_name;
    if (row.stands_in_for != asked.key.case_name || row.backend != asked.backend ||
        row.key.threads != asked.key.threads || row.key.ranks != asked.key.ranks ||
        row.status == Status::skipped || spelling.find(key) == std::string::npos) {
      continue;
    }
    const std::size_t begin = spelling.rfind(key) + key.size();
    row.backend = "  in " + spelling.substr(begin, spelling.find(',', begin) - begin);
    row.setup_seconds = row.device_seconds = std::nullopt;
    rows.push_back(timing_row(row, names, {{}, "timed apart"}));
    rows.back().shown = Shown::in_terminal;
  }
  return rows;
}

// One for each key. A terminal has a stand-in in the place of the row that it stands in for.
TableList case_tables(const Run& run, const ColumnLayout& names) {
  const ComparisonIndex comparisons(run);
  const bool with_threads = has_several_parallelisms(run.results);
  TableList tables;
  for (const std::span<const Result> rows : rows_by_key(run.results)) {
    Table& table = tables.emplace_back(Table{.title = "Results", .is_detail = true});
    const std::vector<const Result*> leaders = winners(rows, run.margin);
    for (const Result& row : rows) {
      Standing standing{comparisons.speedup_of(row), "baseline"};
      if (std::ranges::count(leaders, &row) > 0) {
        standing.lead = leaders.size() == 1 ? "fastest" : "tied";
      }
      table.rows.push_back(timing_row(row, names, standing));
      std::ranges::copy(other_precision_rows(run, row, names), std::back_inserter(table.rows));
      if (row.status != Status::skipped) continue;
      if (const Result* stand_in = timed_stand_in(run, row)) {
        table.rows.push_back(timing_row(*stand_in, names, {{}, "f32, for want of this mode"}));
        table.rows.back().shown = Shown::in_terminal;
      }
    }
    if (std::ranges::count(table.rows, Shown::on_pages, &TableRow::shown) <
        std::ssize(table.rows)) {
      table.caption = {{case_caption(rows[0], with_threads), "", 4}};
    }
  }
  const auto first = std::ranges::find_if(tables, [](auto& it) { return !it.caption.empty(); });
  if (first == tables.end()) return tables;
  first->headings = Headings::above_caption;
  return joined({paragraph({TextLine()}), tables});
}

Table stand_in_table(const Run& run) {
  Table table{.title = "Float32 times of back ends that lack the math mode", .is_detail = true};
  for (const Result& row : run.stand_ins) table.rows.push_back(timing_row(row, {}, {}));
  return table;
}

Table other_precision_table(const Run& run) {
  Table table{.title = "Times in other precisions", .is_detail = true};
  for (const Result& row : run.other_precisions) table.rows.push_back(timing_row(row, {}, {}));
  return table;
}

TableList geometric_mean_lines(const Run& run, std::size_t name_width) {
  const bool with_threads = has_several_parallelisms(run.results);
  std::vector<TextLine> lines;
  for (const Summary& mean : run.summary) {
    if (mean.cases < 2) continue;
    lines.push_back(
        {fmt::format("{} the speed of {} over {}{}", speedup_text(mean.speedup), mean.baseline,
                     counted(mean.cases, "case"),
                     with_threads ? " on " + parallelism_text(mean.threads, mean.ranks) : ""),
         fmt::format("  {:<{}} ", mean.candidate, name_width)});
  }
  return spaced_paragraph(lines, "Geometric means");
}

TableList scale_out_tables(const Run& run) {
  if (run.scale_out.empty()) return {};
  const std::string title = "What more ranks buy";
  TableList tables = spaced_paragraph({{title}});
  for (const std::span<const ScaleOut> gains : neighbours_by(run.scale_out, &ScaleOut::key)) {
    const Key& key = gains[0].key;
    Table table{title, {{key_text(key, true), "", 4}}, {}, Headings::above_rows};
    for (const ScaleOut& gain : gains) {
      table.rows.push_back(keyed_row(
          key,
          {backend_cell(gain.backend).in_column(name_layout),
           speedup_cell("Over one rank", gain.speedup).in_column().headed("over 1 rank"),
           number_cell("Efficiency", gain.efficiency, share_text).in_column(),
           number_cell("The peak's gain", gain.peak_speedup, ratio_text).in_column().headed("peak"),
           number_cell("Communicating", gain.communication_share, share_text).in_column(),
           speedup_cell("Over threads on the same cores", gain.over_threads)
               .in_column()
               .headed("over " + parallelism_text(key.threads * key.ranks, 1))}));
    }
    tables.push_back(table);
  }
  return tables;
}

}  // namespace

TableList timing_tables(const Run& run) {
  ColumnLayout names{.width = 13, .flush_left = true, .max_width = 28};
  for (const Result& row : run.results) {
    names.width = std::clamp(row.backend.size(), names.width, names.max_width);
  }
  return joined({case_tables(run, names),
                 on_pages({other_precision_table(run), stand_in_table(run)}),
                 geometric_mean_lines(run, names.width), scale_out_tables(run)});
}

TableList verification_tables(const Run& run) {
  const bool with_threads = has_several_parallelisms(run.results);
  TableList tables;
  for (const std::span<const Result> rows : rows_by_key(run.results)) {
    Table& table = tables.emplace_back(Table{"Results", {{key_text(rows[0].key, with_threads)}}});
    for (const Result& row : rows) {
      const std::string status(name_of(row.status));
      table.rows.push_back(
          result_row(row,
                     {backend_cell(row.backend).in_column({2, 20, true}),
                      Cell{"Status", status, CellStyle::state}.in_column({1, 7, true})},
                     "error {}"));
    }
  }
  return joined({tables, on_pages({stand_in_table(run)})});
}

}  // namespace trainbench
