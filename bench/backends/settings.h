#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "bench/ranks/launcher.h"
#include "workloads/scaling.h"

namespace trainbench {

// How many processes work on a case, and with how many threads each.
struct Parallelism {
  int threads = 1;
  int ranks = 1;

  auto operator<=>(const Parallelism&) const = default;
};

struct Debugging {
  std::optional<int> rank;  // the one to give the attach command for; none: each
  std::filesystem::path continue_file;
};

// Whose energy is measured. It takes a span of its own, which may outlast a small case's rounds.
enum class EnergyOf { nothing, models, all };

// The options that say how cases are run.
struct Settings {
  std::vector<int> ranks;           // as --ranks gave them
  std::vector<int> threads;         // of one rank
  std::vector<Parallelism> spread;  // those of several ranks
  Scaling scaling = Scaling::strong;
  LaunchOptions launch;
  std::optional<Debugging> debugging;
  std::uint64_t seed = 0;
  int device = 0;
  double case_seconds = 2;
  std::optional<double> timeout_seconds;
  bool cold_cache = false;
  bool keep_jobs = false;
  bool times_layers = false;
  EnergyOf energy_of = EnergyOf::models;

  void add(Parallelism parallelism) {
    parallelism.ranks == 1 ? threads.push_back(parallelism.threads) : spread.push_back(parallelism);
  }
  std::vector<Parallelism> parallelisms() const {
    std::vector<Parallelism> all;
    for (const int count : threads) all.push_back({count, 1});
    all.insert(all.end(), spread.begin(), spread.end());
    return all;
  }
  const char* scaling_name() const { return scaling == Scaling::weak ? "weak" : "strong"; }
  const char* cache_name() const { return cold_cache ? "cold" : "warm"; }
  int most_threads() const {
    return std::ranges::max(parallelisms(), {}, &Parallelism::threads).threads;
  }
  int most_ranks() const { return std::ranges::max(parallelisms(), {}, &Parallelism::ranks).ranks; }
};

}  // namespace trainbench
