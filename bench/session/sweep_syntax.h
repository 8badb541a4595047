#pragma once

// KEY=A..B doubles from A as far as B, and KEY=A..B+STEP goes in steps.

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "workloads/case/case_list.h"

namespace trainbench {

// Of one --case or --model, with all its swept keys together.
inline constexpr std::size_t max_sweep_cases = 256;

using SweptValues = std::map<std::string, Index>;

struct SweptText {
  std::string text;  // with a value in the place of each range
  SweptValues values;
};

struct SweptCase {
  CountedCase counted;
  SweptValues values;
};

// These throw InputError. A text without a range gives itself alone, and one with several gives
// every combination.
std::vector<SweptCase> parse_swept_case(const std::string& text);
std::vector<SweptText> expand_swept_model(const std::string& text);
// "A..B", "A..B+STEP", or one size.
std::vector<Index> read_range(std::string_view text);

// Groups the cases that differ only in that key. Without it, each is a group.
std::vector<std::vector<SweptCase>> grouped_along(const std::vector<SweptCase>& cases,
                                                  const std::string& key);

}  // namespace trainbench
