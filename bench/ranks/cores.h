#pragma once

#include <string>
#include <vector>

#include "bench/protocol/agent_messages.h"
#include "bench/ranks/host_file.h"

namespace trainbench {

using protocol::RankCpus;

// The most threads that every rank can have on cores of its own; perhaps 0.
int cores_per_rank(const std::vector<RankCpus>& ranks,
                   int RankCpus::* counted_cores = &RankCpus::cores);

// Each rank's CPUs. Ranks that were given the same ones divide them. Throws InputError if they are
// too few, unless that is allowed.
std::vector<std::vector<int>> divide_cores(const std::vector<RankCpus>& ranks, int threads,
                                           bool oversubscribe);

// The hosts that get ranks, with how many: their slots are filled in order, and then again.
std::vector<HostSlots> fill_slots(const std::vector<HostSlots>& hosts, int ranks);

}  // namespace trainbench
