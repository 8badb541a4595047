#pragma once

#include <deque>
#include <map>
#include <span>

#include "bench/measure/heat.h"

namespace trainbench {

// A task with its files and its heats.
struct BatchEntry {
  const Task* task;
  bool probes_memory = false;
  std::deque<Job> jobs;
  std::map<std::size_t, Heat> heats;          // by their place among the groups of formations
  std::map<Formation, std::string> refusals;  // why there is no division

  // Formations that compute the same case share its job. Throws InputError.
  const Job& job_for(const Task& asked, const Case& one, Arena& arena);
  const Division* find(Formation formation) const;
};

// All generations of one batch run before the next batch starts, which bounds the inputs on disk
// and the references in memory.
std::span<const Task> first_batch(std::span<const Task> tasks, int most_ranks);

}  // namespace trainbench
