#include "workloads/shapes/csv_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "workloads/field.h"
#include "workloads/input_error.h"
#include "workloads/shapes/limits.h"
#include "workloads/text.h"

namespace trainbench {
namespace {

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

bool is_grouped_by(std::string_view text, char mark) {
  const std::vector<std::string_view> groups = split(text, mark);
  return groups.size() > 1 && !groups[0].empty() && groups[0].size() <= 3 && text[0] != '0' &&
         std::all_of(groups.begin() + 1, groups.end(), [](std::string_view group) {
           return group.size() == 3 && group.find_first_not_of("0123456789") == group.npos;
         });
}

}  // namespace

// Boost.Tokenizer would take the inch mark in `5" tiles` for an opening quote, and lose rows.
std::vector<std::string> take_row(std::string_view& text, char separator) {
  const std::string ends{separator, '\n'};
  std::vector<std::string> cells;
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

std::string plain_whole_number(std::string_view text, char separator) {
  std::string number(text);
  // Where commas separate cells, a point is a decimal point. Elsewhere either mark can be.
  for (const char mark : std::string_view(separator == ',' ? ", '_" : ",. '_")) {
    if (!is_grouped_by(text, mark)) continue;
    number = replace_all(text, std::string(1, mark), "");
    const bool may_be_decimal = separator != ',' && (mark == ',' || mark == '.');
    if (may_be_decimal && text.ends_with("000") && number.size() + 1 == text.size()) {
      throw InputError(fmt::format("'{}' may mean {} or {}; write it without the '{}'", text,
                                   text.substr(0, text.size() - 4), number, mark));
    }
  }
  double value = 0;
  const bool is_whole = read_number(replace_all(number, ",", "."), value) &&
                        std::abs(value) < 0x1p53 && value == std::floor(value);
  return is_whole ? std::to_string(static_cast<Index>(value)) : std::string(text);
}

}  // namespace trainbench
