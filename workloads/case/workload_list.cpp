#include "workloads/case/workload_list.h"

#include <algorithm>
#include <iterator>

namespace trainbench {
namespace {

template <class... Workloads>
std::vector<Problem> one_of_each(const std::variant<Workloads...>& /*register*/) {
  return {Workloads{}...};
}

}  // namespace

std::vector<Problem> blank_problems() { return one_of_each(Problem{}); }

std::vector<std::string> workload_names() {
  std::vector<std::string> names;
  for (const Problem& problem : blank_problems()) names.emplace_back(workload_name({problem}));
  return names;
}

std::vector<std::pair<std::string, Problem>> presets_of(std::string_view workload) {
  std::vector<std::pair<std::string, Problem>> presets;
  for (const Problem& blank : blank_problems()) {
    std::visit(
        [&](const auto& problem) {
          if constexpr (requires { problem.presets(); }) {
            if (problem.name != workload) return;
            std::ranges::copy(problem.presets(), std::back_inserter(presets));
          }
        },
        blank);
  }
  std::ranges::copy(Model::spelt_with(workload), std::back_inserter(presets));
  return presets;
}

}  // namespace trainbench
