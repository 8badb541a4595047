#pragma once

// What follows from the register of workloads, `Problem`.

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "workloads/case/case.h"

namespace trainbench {

// Each workload with its defaults. A key that has none is spelt as empty.
std::vector<Problem> blank_problems();
std::vector<std::string> workload_names();
// The cases that are spelt WORKLOAD:NAME, built-in models too. None if there is no such workload.
std::vector<std::pair<std::string, Problem>> presets_of(std::string_view workload);

}  // namespace trainbench
