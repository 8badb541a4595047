#include "workloads/field.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "workloads/input_error.h"
#include "workloads/text.h"

namespace trainbench {
namespace {

std::vector<Index> read_sizes(std::string_view text, Index least) {
  std::vector<Index> sizes;
  for (const std::string_view part : split(text, 'x')) sizes.push_back(read_size(part, least));
  return sizes;
}

}  // namespace

Index read_size(std::string_view text, Index least, Index most) {
  Index value = 0;
  if (!read_number(text, value) || value < least || value > most) {
    throw InputError(fmt::format("expected a whole number from {} to {}", least, most));
  }
  return value;
}

Index read_named_size(std::string_view name, std::string_view text, Index least, Index most) {
  try {
    return read_size(text, least, most);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{} is '{}': {}", name, excerpt(text), error.what()));
  }
}

Field size_field(std::string key, Index& value, Index least, Index most) {
  return {std::move(key),
          [&value, least, most](std::string_view text) { value = read_size(text, least, most); },
          [&value, least] { return value < least ? std::string() : std::to_string(value); }};
}

Field sizes_field(std::string key, std::vector<Index>& values) {
  const auto read = [&values](std::string_view text) {
    if (std::ranges::count(text, 'x') >= max_layers) {
      throw InputError(fmt::format("expected at most {} sizes", max_layers));
    }
    values = read_sizes(text, 1);
  };
  return {std::move(key), read, [&values] { return fmt::format("{}", fmt::join(values, "x")); }};
}

Field pair_field(std::string key, Pair& value, Index least) {
  const auto read = [&value, least](std::string_view text) {
    const std::vector<Index> sizes = read_sizes(text, least);
    if (sizes.size() > 2) throw InputError("expected one number, or height x width such as 2x3");
    value = {sizes.front(), sizes.back()};
  };
  return {std::move(key), read, [&value] {
            return value.height == value.width ? std::to_string(value.height)
                                               : fmt::format("{}x{}", value.height, value.width);
          }};
}

Field flag_field(std::string key, bool& value) {
  const auto read = [&value](std::string_view text) {
    value = text == "1" || text == "true";
    if (!value && text != "0" && text != "false") throw InputError("expected 0 or 1");
  };
  return {std::move(key), read, [&value] { return std::string(value ? "1" : "0"); }};
}

Field real_field(std::string key, double& value, Zero zero) {
  const auto read = [&value, zero](std::string_view text) {
    const bool is_number = read_number(text, value);
    if (is_number && zero == Zero::allowed && value == 0) {
      value = 0;  // not -0
    } else if (!is_number || !(value >= 1e-20 && value <= 1e12)) {
      throw InputError(fmt::format("expected {}a number from 1e-20 to 1e12",
                                   zero == Zero::allowed ? "0 or " : ""));
    }
  };
  return {std::move(key), read, [&value] { return fmt::format("{}", value); }};
}

std::size_t choice_index(std::string_view text, const std::vector<std::string>& names) {
  const auto found = std::ranges::find(names, text);
  if (found == names.end()) throw InputError(unknown_name("value", text, names));
  return found - names.begin();
}

}  // namespace trainbench
