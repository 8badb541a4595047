#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "workloads/case.h"

namespace trainbench {

struct CountedCase {
  Case one;
  Index count = 1;  // how often it occurs in one step of the model
};

// One line of a list of cases: `CASE [count=N]`, without a comment. Throws InputError.
CountedCase parse_counted_case(std::string_view text);
std::string spell(const CountedCase& counted);

struct SuiteSummary {
  std::string name;
  std::string description;
};

std::vector<SuiteSummary> list_suites();
// Throws InputError for an unknown name.
std::vector<CountedCase> load_suite(std::string_view name);

}  // namespace trainbench
