#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace trainbench {

// The options that say how cases are run.
struct Settings {
  std::vector<int> threads;
  std::uint64_t seed = 0;
  int device = 0;
  double case_seconds = 2;
  std::optional<double> timeout_seconds;
  bool cold_cache = false;
  bool keep_jobs = false;
};

}  // namespace trainbench
