#include "reports/run/spelling.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace trainbench {
namespace {

std::size_t start_of_keys(std::string_view case_name) {
  const std::size_t colon = case_name.find(':');
  return colon == std::string_view::npos ? case_name.size() : colon + 1;
}

}  // namespace

std::vector<std::string_view> split_keys(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  std::vector<std::string_view> items;
  int depth = 0;
  std::size_t start = 0;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    if (at < text.size()) {
      if (text[at] == '[' || text[at] == '(') ++depth;
      if (text[at] == ']' || text[at] == ')') --depth;
      if (text[at] != ',' || depth > 0) continue;
    }
    const std::string_view item = text.substr(start, at - start);
    if (const std::size_t first = item.find_first_not_of(blanks); first != item.npos) {
      items.push_back(item.substr(first, item.find_last_not_of(blanks) + 1 - first));
    }
    start = at + 1;
  }
  return items;
}

SpeltParts spelt_parts(std::string_view case_name) {
  SpeltParts parts;
  for (const std::string_view item : split_keys(case_name.substr(start_of_keys(case_name)))) {
    if (const std::size_t sign = item.find('='); sign != item.npos) {
      parts.keys.emplace(item.substr(0, sign), item.substr(sign + 1));
    } else if (parts.preset.empty()) {
      parts.preset = item;
    }
  }
  return parts;
}

std::string respelt(std::string_view case_name, std::string_view key, std::string_view value) {
  const std::size_t start = start_of_keys(case_name);
  const std::string assignment = fmt::format("{}=", key);
  std::vector<std::string> items;
  for (const std::string_view item : split_keys(case_name.substr(start))) {
    if (!item.starts_with(assignment)) {
      items.emplace_back(item);
    } else if (!value.empty()) {
      items.push_back(assignment + std::string(value));
    }
  }
  return fmt::format("{}{}", case_name.substr(0, start), fmt::join(items, ","));
}

}  // namespace trainbench
