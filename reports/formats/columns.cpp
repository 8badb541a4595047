#include "reports/formats/columns.h"

#include <fmt/format.h>

#include <algorithm>

#include "reports/words.h"

namespace trainbench {

std::string aligned(const TextRows& rows) {
  // A longer name gets a line of its own.
  constexpr std::size_t max_name_width = 26;
  std::vector<std::size_t> widths(rows.at(0).size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  widths[0] = std::min(widths[0], max_name_width);
  std::string text;
  for (const auto& row : rows) {
    const bool own_line = row[0].size() > widths[0];
    if (own_line) text += wrapped("  ", row[0]);
    std::string line = fmt::format("  {:<{}}", own_line ? "" : row[0], widths[0]);
    for (std::size_t i = 1; i < row.size(); ++i) {
      if (widths[i] > 0) line += fmt::format("  {:>{}}", row[i], widths[i]);
    }
    text += printable(line.erase(line.find_last_not_of(' ') + 1)) + '\n';
  }
  return text;
}

}  // namespace trainbench
