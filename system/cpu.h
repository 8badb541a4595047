#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace trainbench {

struct Cpu {
  std::string name;
  std::vector<std::string> features;  // from the processor itself, in cpu_features' names
  std::vector<int> allowed;           // our affinity: fast cores, slow ones, then their siblings
  int cores = 1;                      // physical cores among those
  int slow_cores = 0;                 // among those, of a hybrid processor
  std::optional<double> quota;        // the cgroup's, in cores
  std::size_t cache_bytes = 0;        // the largest cache of one core

  int usable_cores() const;
  // The fast ones among them: work that is divided evenly would wait for a slow one.
  int default_threads() const;
  // Where a worker with this many threads runs.
  std::vector<int> cpus_for(int threads) const;
  std::vector<std::string> lacks(const std::vector<std::string>& needed) const;
};

Cpu this_cpu();
// The part of that which each platform does: the name and the features.
void identify_processor(Cpu& cpu);

// Does nothing where threads cannot be pinned.
void pin_this_thread(const std::vector<int>& cpus);
// Where it may run, in rising order; none if the system does not tell.
std::vector<int> cpus_of_this_thread();

}  // namespace trainbench
