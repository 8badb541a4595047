#include "workloads/input_error.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "workloads/text.h"

namespace trainbench {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string did_you_mean(std::string_view given, const std::vector<std::string>& valid) {
  const std::string wanted = lower_case(given.substr(0, 80));
  const auto distance = [&](const std::string& name) {
    return wanted.size() > 2 && name.starts_with(wanted) ? 1 : edit_distance(wanted, name);
  };
  // Among equals, the most alike in length: two swapped letters count as two edits.
  const auto nearest = std::ranges::min_element(valid, {}, [&](const std::string& name) {
    return std::pair(distance(name), std::abs(std::ssize(name) - std::ssize(wanted)));
  });
  if (nearest == valid.end() || 2 * distance(*nearest) > std::max(wanted.size(), nearest->size())) {
    return ".";
  }
  return fmt::format("; did you mean '{}'?", *nearest);
}

std::string unknown_name(std::string_view kind, std::string_view given,
                         const std::vector<std::string>& valid) {
  return fmt::format("unknown {} '{}'{} Valid: {}", kind, excerpt(given),
                     did_you_mean(given, valid), fmt::join(valid, ", "));
}

}  // namespace trainbench
