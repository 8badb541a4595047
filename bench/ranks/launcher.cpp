#include "bench/ranks/launcher.h"

#include <fmt/format.h>

#include <algorithm>

#include "bench/ranks/cores.h"
#include "system/files.h"
#include "system/host.h"
#include "workloads/text.h"

namespace trainbench {
namespace {

// As variables, these also reach an mpiexec that the user names, and other launchers ignore them.
// The user's own values win.
Environment launcher_defaults(const LaunchOptions& options) {
  Environment variables{{"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                        {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
                        // The driver counts and divides the cores. Open MPI 4's name, then 5's.
                        {"OMPI_MCA_hwloc_base_binding_policy", "none"},
                        {"PRTE_MCA_hwloc_default_binding_policy", "none"},
                        {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
                        {"PRTE_MCA_rmaps_default_mapping_policy", "slot:oversubscribe"}};
  // A rank that spins would hold the core that the rank which it waits for needs.
  if (options.oversubscribe) variables["OMPI_MCA_mpi_yield_when_idle"] = "1";
  if (options.may_leave_host()) return variables;
  // On one host only shared memory is wanted, and looking for networks takes long.
  variables.insert({{"OMPI_MCA_pml", "ob1"},
                    {"OMPI_MCA_btl", "self,vader"},
                    {"HYDRA_IFACE", "lo"},
                    {"UCX_TLS", "self,sm"}});
  return variables;
}

std::filesystem::path write_hosts(const Launch& launch, const std::filesystem::path& folder) {
  const std::string& family = launch.mpi.family;
  const char* separator = family == "openmpi" ? " slots=" : (family == "msmpi" ? " " : ":");
  std::string text;
  for (const auto& [host, slots] : fill_slots(launch.options.hosts, launch.ranks)) {
    text += fmt::format("{}{}{}\n", host, separator, slots);
  }
  write_atomically(folder / "hosts", text);
  return folder / "hosts";
}

}  // namespace

Command launcher_command(const Launch& launch, const std::filesystem::path& folder) {
  const LaunchOptions& options = launch.options;
  const std::string count = std::to_string(launch.ranks);
  // A launcher has shared memory to remove. The agents end with the driver anyway.
  Command command{
      .arguments = options.launcher, .environment = launch.environment, .may_tidy_up = true};
  command.environment.merge(launcher_defaults(options));
  // A launcher that is killed leaves its temporary files, and Open MPI needs a home to start.
  command.environment["TMPDIR"] = folder.string();
  command.environment.try_emplace("HOME", home_folder().value_or(folder.string()));
  std::vector<std::string>& words = command.arguments;
  if (words.empty()) words = {launch.mpi.mpiexec};
  const bool is_microsofts = launch.mpi.family == "msmpi";
  if (!options.hosts.empty()) {
    words.insert(words.end(), {is_microsofts ? "-machinefile" : "-hostfile",
                               write_hosts(launch, folder).string()});
  }
  // Within a scheduler's allocation, a plain mpiexec would spread over all its nodes. MS-MPI's
  // needs its launch service as soon as a host is named.
  if (!options.may_leave_host() && !is_microsofts)
    words.insert(words.end(), {"-host", "localhost:" + count});
  if (std::ranges::none_of(words, [](const auto& word) { return contains(word, "{ranks}"); })) {
    words.insert(words.end(), {"-n", count});
  }
  for (std::string& word : words) word = replace_all(word, "{ranks}", count);
  words.insert(words.end(), {launch.agent.string(), folder.string()});
  return command;
}

}  // namespace trainbench
