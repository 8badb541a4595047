#include "bench/measure/batch.h"

#include <algorithm>

namespace trainbench {

const Job& BatchEntry::job_for(const Task& asked, const Case& one, Arena& arena) {
  const auto found = std::ranges::find(jobs, one, &Job::one);
  if (found != jobs.end()) return *found;
  return jobs.emplace_back(asked, one, arena.settings, arena.new_folder("job"));
}

const Division* BatchEntry::find(Formation formation) const {
  for (const auto& [group, heat] : heats) {
    const auto found = std::ranges::find(heat.divisions(), formation, &Division::formation);
    if (found != heat.divisions().end()) return &*found;
  }
  return nullptr;
}

std::span<const Task> first_batch(std::span<const Task> tasks, int most_ranks) {
  constexpr std::size_t max_tasks = 64;
  const double max_bytes = 0x1p30 / most_ranks;
  std::size_t count = 1;
  for (double bytes = tensor_bytes(tasks[0].one); count < std::min(tasks.size(), max_tasks);
       ++count) {
    bytes += tensor_bytes(tasks[count].one);
    if (bytes > max_bytes) break;
  }
  return tasks.first(count);
}

}  // namespace trainbench
