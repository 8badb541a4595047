#pragma once

#include <charconv>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "workloads/tensor.h"

namespace trainbench {

struct Pair {
  Index height = 1;
  Index width = 1;
  bool operator==(const Pair&) const = default;
};

// One `key=value` of a case, bound to the member that holds it.
struct Field {
  std::string key;
  std::function<void(std::string_view)> read;  // throws InputError, saying what is expected
  std::function<std::string()> spell;          // empty while a required value is not set
};

inline constexpr Index max_size = 2'147'483'647;  // BLAS libraries take sizes as int
inline constexpr Index max_layers = 64;

// Whether the whole text is a number.
template <class Number>
bool read_number(std::string_view text, Number& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size();
}

// Throws InputError, saying what is expected.
Index read_size(std::string_view text, Index least = 1, Index most = max_size);
// The same, with the name and the text in the message.
Index read_named_size(std::string_view name, std::string_view text, Index least = 1,
                      Index most = max_size);

// A value below `least` stands for "not given".
Field size_field(std::string key, Index& value, Index least = 1, Index most = max_size);
Field sizes_field(std::string key, std::vector<Index>& values);
Field pair_field(std::string key, Pair& value, Index least);
Field flag_field(std::string key, bool& value);

enum class Zero { allowed, refused };
Field real_field(std::string key, double& value, Zero zero);

std::size_t choice_index(std::string_view text, const std::vector<std::string>& names);

// `names` are in the enumeration's order.
template <class Enum>
Field choice_field(std::string key, Enum& value, const std::vector<std::string>& names) {
  return {std::move(key),
          [&value, names](std::string_view text) { value = Enum(choice_index(text, names)); },
          [&value, names] { return names[static_cast<std::size_t>(value)]; }};
}

}  // namespace trainbench
