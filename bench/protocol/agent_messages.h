#pragma once

// What the driver and a rank's agent say to each other. Both are of one build, so this has no
// version.

#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "bench/protocol/members.h"

namespace trainbench::protocol {

// In the private folder, so that no command comes over the network.
struct Orders {
  std::vector<std::string> program;
  std::map<std::string, std::string> variables;
  // The run records these, and not every launcher forwards them. One that it set itself stays.
  std::map<std::string, std::string> inherited;
  std::set<std::string> unset;
  bool allows_debugger = false;
  std::vector<std::string> addresses;
  int port = 0;
  std::string token;
};
TRAINBENCH_MEMBERS(Orders, required, program, variables, inherited, unset, allows_debugger,
                   addresses, port, token)

// What the launcher gave one rank.
struct RankCpus {
  std::string host;
  std::vector<int> cpus;  // one of each core first
  int cores = 1;
  std::string cpu_name;
  int fast_cores = cores;

  bool operator==(const RankCpus&) const = default;
};
TRAINBENCH_MEMBERS(RankCpus, required, host, cpus, cores, cpu_name, fast_cores)

struct AgentHello {
  std::string token;
  int rank = 0;  // if the launcher tells it
  RankCpus given;
  std::map<std::string, std::string> variables;  // its own, of those that bear on a worker
};
TRAINBENCH_MEMBERS(AgentHello, required, token, rank, given, variables)

// The driver's answer to it.
struct RankAssignment {
  int rank = 0;
  std::vector<int> cpus;
};
TRAINBENCH_MEMBERS(RankAssignment, required, rank, cpus)

// Sent now and then during a request; the last one has `reply` or `ended`.
struct AgentReport {
  int process = 0;
  std::int64_t collectives = 0;  // how many the rank has entered
  std::optional<std::string> reply;
  std::optional<std::vector<std::string>> loaded_files;  // with the first reply
  std::optional<std::string> ended;
  int exit_code = 0;
};
TRAINBENCH_MEMBERS(AgentReport, required, process, collectives, reply, loaded_files, ended,
                   exit_code)

}  // namespace trainbench::protocol
