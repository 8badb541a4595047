#include "kernels/cpu/fastest.h"

#include <algorithm>
#include <chrono>
#include <limits>

namespace trainbench {

double steady_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

std::size_t fastest(const std::vector<std::function<void()>>& ways, const Clock& now) {
  constexpr int least_turns = 2;  // the first pays for page faults and code generation
  constexpr int most_turns = 12;
  constexpr double budget_seconds = 0.03;
  if (ways.size() == 1) return 0;

  std::vector<double> best(ways.size(), std::numeric_limits<double>::infinity());
  double spent_seconds = 0;
  for (int turn = 0; turn < most_turns; ++turn) {
    if (turn >= least_turns && spent_seconds > budget_seconds) break;
    for (std::size_t way = 0; way < ways.size(); ++way) {
      const double start = now();
      ways[way]();
      const double seconds = now() - start;
      best[way] = std::min(best[way], seconds);
      if (turn > 0) spent_seconds += seconds;
    }
  }
  return std::ranges::min_element(best) - best.begin();
}

}  // namespace trainbench
