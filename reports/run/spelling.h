#pragma once

// The parts of a case's spelling, for those who have only its text.

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace trainbench {

// The trimmed items between commas, but for empty ones. A value may hold commas within brackets,
// as in widths=[64,32].
std::vector<std::string_view> split_keys(std::string_view text);

struct SpeltParts {
  std::string preset;  // or the name of a model; may be empty
  std::map<std::string, std::string> keys;
};

// Of what follows the workload's colon.
SpeltParts spelt_parts(std::string_view case_name);

// The spelling with another value for that key, or without the key if `value` is empty. One that
// does not spell the key stays as it is.
std::string respelt(std::string_view case_name, std::string_view key, std::string_view value);

}  // namespace trainbench
