#include "bench/backends/parallelisms.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "bench/backends/worker.h"
#include "bench/ranks/agents.h"
#include "bench/ranks/cores.h"
#include "reports/words.h"
#include "system/files.h"
#include "system/host.h"
#include "system/interrupt.h"
#include "workloads/input_error.h"

namespace trainbench {
namespace {

// What a launcher gives its ranks can only be asked of it.
std::vector<RankCpus> cpus_of_ranks(int ranks, const SelectedBackend& backend, const Cpu& cpu,
                                    const Settings& settings) {
  if (!settings.launch.may_leave_host()) {
    return std::vector(ranks, RankCpus{this_host().name, cpu.allowed, cpu.usable_cores(), cpu.name,
                                       cpu.default_threads()});
  }
  try {
    const DeferredInterrupts deferred;
    const TemporaryFolder folder;
    return Agents(launch_of(backend, {1, ranks}, cpu, settings), folder.path() / "survey").given;
  } catch (const RowError& error) {
    throw InputError(fmt::format(
        "{}: {}", settings.launch.launcher.empty() ? "--hostfile" : "--launcher", error.what()));
  }
}

void warn_of_other_cpu(const std::vector<RankCpus>& ranks, const Cpu& cpu,
                       std::vector<Finding>& findings) {
  const auto other =
      std::ranges::find_if(ranks, [&](const RankCpus& rank) { return rank.cpu_name != cpu.name; });
  if (other == ranks.end()) return;
  findings.push_back(
      {"ranks-on-other-cpu", Severity::warning,
       fmt::format(
           "{} has {}, but back ends are chosen for, and the run is filed under, this host's {}",
           other->host, other->cpu_name, cpu.name),
       "start bench on one of the nodes"});
}

}  // namespace

void refuse_remote_cold_cache(const Settings& settings) {
  if (settings.cold_cache && settings.launch.may_leave_host()) {
    throw InputError("--cache cold empties this host's caches only; leave out the launcher");
  }
}

void settle_parallelisms(const SelectedBackend& backend, const Cpu& cpu, Settings& settings,
                         std::vector<Finding>& findings, bool compares_with_threads) {
  if (settings.debugging) {
    findings.push_back({"debugging", Severity::warning,
                        "workers are neither suspended nor renewed, so times mean little",
                        "leave out --wait-for-debugger to measure"});
  }
  refuse_remote_cold_cache(settings);
  std::vector<int> counts = settings.ranks.empty() ? std::vector{1} : settings.ranks;
  if (counts == std::vector{1} && !settings.launch.may_leave_host()) return;
  std::ranges::sort(counts);
  std::map<int, std::vector<RankCpus>> given;
  for (const int ranks : counts) given[ranks] = cpus_of_ranks(ranks, backend, cpu, settings);
  warn_of_other_cpu(given[counts.back()], cpu, findings);

  const bool chooses_threads = settings.threads.empty();
  const std::vector<int> threads =
      chooses_threads
          ? std::vector{std::max(1, cores_per_rank(given[counts.back()], &RankCpus::fast_cores))}
          : settings.threads;
  settings.threads = counts[0] == 1 ? threads : std::vector<int>();
  for (const int ranks : std::span(counts).subspan(counts[0] == 1 ? 1 : 0)) {
    const bool oversubscribe = settings.launch.oversubscribe;
    // Refuses the count of ranks unless its fewest threads fit.
    divide_cores(given[ranks], std::ranges::min(threads), oversubscribe);
    for (const int each : threads) {
      if (oversubscribe || each <= cores_per_rank(given[ranks])) {
        settings.spread.push_back({each, ranks});
        continue;
      }
      findings.push_back({"formation-left-out", Severity::note,
                          parallelism_text(each, ranks) + " are left out for want of cores"});
    }
    if (chooses_threads && compares_with_threads && counts[0] == 1 &&
        threads[0] * ranks <= cores_per_rank(given[1])) {
      settings.threads.push_back(threads[0] * ranks);
    }
  }
}

}  // namespace trainbench
