#include "bench/session/sweep_syntax.h"

#include <fmt/format.h>

#include <utility>

#include "bench/modules/model_source.h"
#include "reports/run/spelling.h"
#include "workloads/input_error.h"
#include "workloads/text.h"

namespace trainbench {
namespace {

// Other values with two dots may be a model's paths.
bool is_range(std::string_view value) {
  return contains(value, "..") && value.find_first_of("0123456789") == 0 &&
         value.find_first_of("/\\") == std::string_view::npos;
}

[[noreturn]] void refuse_large_sweep() {
  throw InputError(
      fmt::format("a sweep may make at most {} cases; take larger steps", max_sweep_cases));
}

// `start` ends with the sign that the first key follows.
std::vector<SweptText> expand_ranges(const std::string& start, std::string_view keys) {
  std::vector<SweptText> texts{{start}};
  std::string_view comma;
  for (const std::string_view item : split_keys(keys)) {
    const std::size_t sign = item.find('=');
    const std::string_view value = sign == item.npos ? "" : trim(item.substr(sign + 1));
    for (SweptText& swept : texts) swept.text += comma;
    comma = ",";
    if (!is_range(value)) {
      for (SweptText& swept : texts) swept.text += item;
      continue;
    }
    const std::string key(trim(item.substr(0, sign)));
    std::vector<Index> values;
    try {
      values = read_range(value);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", excerpt(item), error.what()));
    }
    if (texts.size() * values.size() > max_sweep_cases) refuse_large_sweep();
    for (const SweptText& before : std::exchange(texts, {})) {
      for (const Index each : values) {
        SweptText& swept = texts.emplace_back(before);
        swept.text += fmt::format("{}={}", key, each);
        swept.values[key] = each;
      }
    }
  }
  return texts;
}

}  // namespace

std::vector<Index> read_range(std::string_view text) {
  const std::size_t dots = text.find("..");
  if (dots == std::string_view::npos) return {read_size(text)};
  const std::vector<std::string_view> end = split(text.substr(dots + 2), '+');
  Index first = 0;
  Index last = 0;
  Index step = 0;
  if (!read_number(trim(text.substr(0, dots)), first) || !read_number(end[0], last) ||
      end.size() > 2 || (end.size() == 2 && !read_number(end[1], step))) {
    throw InputError("expected whole numbers, as in 8..256 (doubling) or 64..512+64 (in steps)");
  }
  if (first < 0 || last > max_size || step > max_size) {
    throw InputError(fmt::format("expected numbers from 0 to {}", max_size));
  }
  if (first > last) throw InputError("a sweep starts at its smaller end");
  if (end.size() == 2 && step < 1) throw InputError("a step is at least 1");
  if (first == 0 && step == 0) throw InputError("0 cannot be doubled; give a step, as in 0..4+1");
  std::vector<Index> values;
  for (Index value = first; value <= last; value += step > 0 ? step : value) {
    if (values.size() == max_sweep_cases) refuse_large_sweep();
    values.push_back(value);
  }
  return values;
}

std::vector<SweptCase> parse_swept_case(const std::string& text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string::npos || !contains(text, "..")) return {{parse_counted_case(text)}};
  const std::string lower = lower_case(text);
  // A count may follow the last key without a comma, and is no key.
  const std::size_t count = std::min(lower.find("count", colon), lower.size());
  const std::string ending = count < lower.size() ? ' ' + lower.substr(count) : "";
  std::vector<SweptCase> cases;
  for (const SweptText& swept :
       expand_ranges(lower.substr(0, colon + 1), lower.substr(colon + 1, count - colon - 1))) {
    cases.push_back({parse_counted_case(swept.text + ending), swept.values});
  }
  return cases;
}

std::vector<SweptText> expand_swept_model(const std::string& text) {
  const std::string origin = parse_model_source(text).origin;
  std::vector<SweptText> texts = expand_ranges(origin + ',', text.substr(origin.size()));
  if (texts[0].values.empty()) texts[0].text = text;
  return texts;
}

std::vector<std::vector<SweptCase>> grouped_along(const std::vector<SweptCase>& cases,
                                                  const std::string& key) {
  std::map<SweptValues, std::vector<SweptCase>> by_others;
  for (const SweptCase& swept : cases) {
    SweptValues others = swept.values;
    others.erase(key);
    by_others[others].push_back(swept);
  }
  std::vector<std::vector<SweptCase>> groups;
  for (auto& [others, group] : by_others) groups.push_back(std::move(group));
  return groups;
}

}  // namespace trainbench
