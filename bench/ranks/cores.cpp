#include "bench/ranks/cores.h"

#include <fmt/format.h>

#include <algorithm>
#include <climits>

#include "reports/words.h"
#include "workloads/input_error.h"

namespace trainbench {

int cores_per_rank(const std::vector<RankCpus>& ranks, int RankCpus::* counted_cores) {
  int least = INT_MAX;
  for (const RankCpus& rank : ranks) {
    least =
        std::min(least, rank.*counted_cores / static_cast<int>(std::ranges::count(ranks, rank)));
  }
  return least;
}

std::vector<std::vector<int>> divide_cores(const std::vector<RankCpus>& ranks, int threads,
                                           bool oversubscribe) {
  std::vector<std::vector<int>> divided;
  for (auto rank = ranks.begin(); rank != ranks.end(); ++rank) {
    const auto sharers = static_cast<int>(std::ranges::count(ranks, *rank));
    if (ranks.size() > 1 && sharers * threads > rank->cores && !oversubscribe) {
      throw InputError(fmt::format(
          "--ranks: {} need {}, and on {} they have {}; use fewer ranks or --threads, or more "
          "hosts. `bench verify --oversubscribe` checks their results without timing them",
          parallelism_text(threads, sharers), counted(std::int64_t{sharers} * threads, "core"),
          rank->host, rank->cores));
    }
    const auto first = std::count(ranks.begin(), rank, *rank) * threads;
    std::vector<int>& cpus = divided.emplace_back();
    for (int thread = 0; thread < std::min<std::ptrdiff_t>(threads, std::ssize(rank->cpus));
         ++thread) {
      cpus.push_back(rank->cpus[(first + thread) % rank->cpus.size()]);
    }
  }
  return divided;
}

std::vector<HostSlots> fill_slots(const std::vector<HostSlots>& hosts, int ranks) {
  std::vector<HostSlots> filled;
  for (std::size_t turn = 0; ranks > 0; ++turn) {
    const HostSlots& next = hosts[turn % hosts.size()];
    auto found = std::ranges::find(filled, next.host, &HostSlots::host);
    if (found == filled.end()) found = filled.insert(found, {next.host, 0});
    found->slots += std::min(next.slots, ranks);
    ranks -= next.slots;
  }
  return filled;
}

}  // namespace trainbench
