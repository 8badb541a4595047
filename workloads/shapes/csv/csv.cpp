#include "workloads/shapes/csv/csv.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "workloads/shapes/csv/csv_case.h"
#include "workloads/shapes/csv/csv_table.h"
#include "workloads/shapes/reading/limits.h"
#include "workloads/text.h"

namespace trainbench {
namespace {

using Cells = std::vector<std::string>;

// The text starts at the opening quote.
std::string take_quoted(std::string_view& text) {
  std::string cell;
  while (true) {
    const std::size_t closing = text.find('"', 1);
    if (closing == text.npos) throw InputError("a quote is opened and never closed");
    cell += text.substr(1, closing - 1);
    text.remove_prefix(closing + 1);
    if (!text.starts_with('"')) return cell;
    cell += '"';
  }
}

// Takes the first row off the text. Its cells are trimmed, and quoted ones may span lines.
// Boost.Tokenizer would take the inch mark in `5" tiles` for an opening quote, and lose rows.
Cells take_row(std::string_view& text, char separator) {
  const std::string ends{separator, '\n'};
  Cells cells;
  while (cells.size() < max_csv_columns) {
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    std::string cell = text.starts_with('"') ? take_quoted(text) : "";
    const std::size_t end = std::min(text.find_first_of(ends), text.size());
    cells.emplace_back(trim(cell.append(text.substr(0, end))));
    const bool is_last = end == text.size() || text[end] == '\n';
    text.remove_prefix(std::min(end + 1, text.size()));
    if (is_last) return cells;
  }
  throw InputError(fmt::format("a row may have at most {} cells", max_csv_columns));
}

bool is_header(const Cells& row) {
  std::set<std::string> keys;
  bool has_number = false;
  for (const std::string& title : row) {
    double number = 0;
    has_number |= read_number(title, number);
    if (const std::string key = column_key(title); describes_case(key)) keys.insert(key);
  }
  // A layer may be named "hidden" and have the flag "n", but then its row has numbers too.
  if (has_number) return keys.size() >= 3;
  return keys.size() >= 2 || keys.contains("case") || keys.contains("preset");
}

struct TableStart {
  std::string_view text;  // from the header on
  Index line = 0;
  char separator = ',';
};

std::optional<TableStart> find_header(std::string_view text, CsvHeader header) {
  for (Index number = 1; number <= max_lines_above_header + 1 && !text.empty(); ++number) {
    const std::string_view from_here = text;
    const std::string_view line = take_line(text);
    if (trim(line).starts_with('#') && header == CsvHeader::plain) continue;
    for (const char separator : {',', ';', '\t'}) {
      try {
        std::string_view rest = from_here.substr(0, max_line_bytes);
        if (is_header(take_row(rest, separator))) return TableStart{from_here, number, separator};
      } catch (const InputError&) {
        break;  // a title need not be a well-formed row
      }
    }
  }
  return std::nullopt;
}

// What a formula that failed leaves in its cell: #DIV/0!, #NAME?, #N/A, or those of another
// language.
bool is_spreadsheet_error(const std::string& cell) {
  return cell.find_first_of(" abcdefghijklmnopqrstuvwxyz") == std::string::npos &&
         (cell.ends_with('!') || cell.ends_with('?') || cell.starts_with("#N/") || cell == "#NV");
}

// "#1" under a column of names is a label.
bool is_comment_row(const std::string& first_cell, const std::string& first_key) {
  if (!first_cell.starts_with('#') || is_spreadsheet_error(first_cell)) return false;
  return describes_case(first_key) || first_cell.find_first_of("0123456789") != 1;
}

std::vector<std::string> header_keys(const Cells& titles, ShapeCollector& collector) {
  std::vector<std::string> keys;
  std::set<std::string> seen;
  std::string ignored;
  for (const std::string& title : titles) {
    const std::string& key = keys.emplace_back(column_key(title));
    if (key.empty() && !title.empty()) ignored += (ignored.empty() ? "" : ", ") + title;
    if (key.empty() || seen.insert(key).second) continue;
    throw InputError(fmt::format("two columns mean '{}'; rename '{}'", key, excerpt(title)));
  }
  if (!ignored.empty()) collector.note("these columns are ignored: " + excerpt(ignored));
  return keys;
}

}  // namespace

bool read_csv(std::string_view text, CsvHeader header, ShapeCollector& collector) {
  const std::optional<TableStart> start = find_header(text, header);
  if (!start) return false;
  auto [rest, line, separator] = *start;
  CsvTable table{separator};
  bool follows_gap = false;
  while (!rest.empty()) {
    CsvRow row{.text = rest, .line = line, .follows_gap = follows_gap};
    collector.at_line(line, [&] { row.cells = take_row(rest, table.separator); });
    row.text.remove_suffix(rest.size());
    line += std::ranges::count(row.text, '\n');
    follows_gap = std::ranges::all_of(row.cells, &std::string::empty);
    if (follows_gap) continue;
    // A sheet may hold several tables, one below the other.
    if (table.keys.empty() || (!row.cells[0].starts_with('#') && is_header(row.cells))) {
      collect_table(table, collector);
      table.rows.clear();
      collector.at_line(row.line, [&] { table.keys = header_keys(row.cells, collector); });
    } else if (table.rows.size() == max_csv_rows) {
      throw error_at(collector.file(), row.line,
                     fmt::format("a table may have at most {} rows", max_csv_rows));
    } else if (!is_comment_row(row.cells[0], table.keys[0])) {
      table.rows.push_back(std::move(row));
    }
  }
  collect_table(table, collector);
  return true;
}

}  // namespace trainbench
