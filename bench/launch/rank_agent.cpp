// What a launcher starts for each rank. It does on the rank's host what the driver does for a lone
// worker: pins, suspends, watches and ends it. docs/architecture.md describes the messages.

#include <fstream>
#include <iostream>

#include "bench/launch/variables.h"
#include "bench/launch/worker_process.h"
#include "bench/protocol/agent_messages.h"
#include "bench/protocol/files.h"
#include "system/cpu.h"
#include "system/host.h"
#include "system/shared_counter.h"
#include "system/tcp.h"

namespace trainbench {
namespace {

constexpr double report_seconds = 0.2;

// Known before MPI starts, so that a rank which fails to start it can be named.
int rank_from_launcher() {
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"}) {
    if (const char* value = std::getenv(name)) return std::stoi(value);
  }
  return 0;
}

class Agent {
 public:
  explicit Agent(const std::filesystem::path& folder)
      : folder_(folder), orders_(read_orders(folder)), driver_(reach_driver()) {}

  void serve() {
    const Cpu cpu = this_cpu();
    Environment variables = variables_with_role(VariableRole::threads, current_environment());
    variables.merge(variables_with_role(VariableRole::time, current_environment()));
    driver_.write_line(json_line(protocol::AgentHello{
        orders_.token,
        rank_from_launcher(),
        {this_host().name, cpu.allowed, cpu.usable_cores(), cpu.name, cpu.default_threads()},
        variables}));
    const std::optional<std::string> assignment = next_line();
    if (!assignment || assignment->empty()) return;
    start_worker(Json::parse(*assignment));
    while (const std::optional<std::string> request = next_line()) {
      // All ranks are well, so they can end MPI together.
      if (request->empty()) return worker_->finish(2);
      relay(*request);
    }
  }

 private:
  static protocol::Orders read_orders(const std::filesystem::path& folder) {
    std::ifstream file(folder / protocol::orders);
    if (file) return Json::parse(file);
    throw std::runtime_error(this_host().name + " does not have the job folder " + folder.string() +
                             "; set TMPDIR to a folder that all hosts share");
  }

  Channel reach_driver() const {
    for (const std::string& address : orders_.addresses) {
      if (auto channel = connect_to(address, orders_.port)) return std::move(*channel);
    }
    throw std::runtime_error(this_host().name + " cannot reach bench over TCP at any of " +
                             json_line(orders_.addresses));
  }

  void tell(protocol::AgentReport report) const {
    report.process = worker_->process().id();
    report.collectives = collectives_->value();
    driver_.write_line(json_line(report));
  }

  // Nothing once the driver is gone.
  std::optional<std::string> next_line() {
    while (!driver_.is_closed()) {
      if (auto line = driver_.read_line(3600)) return line;
    }
    return std::nullopt;
  }

  void start_worker(const protocol::RankAssignment& assignment) {
    Environment inherited = current_environment();
    inherited.merge(orders_.inherited);
    const Command command{
        .arguments = orders_.program,
        .environment = combine_variables(orders_.variables, inherited, orders_.unset),
        .cpus = assignment.cpus,
        .allows_debugger = orders_.allows_debugger};
    folder_ /= protocol::rank_folder(assignment.rank);
    worker_.emplace(command, folder_);
    collectives_.emplace(folder_ / protocol::collectives);
  }

  void relay(const std::string& request) {
    worker_->send(request);
    while (!driver_.is_closed()) {
      Channel::await_any({&driver_, &worker_->replies()}, report_seconds);
      const std::optional<Ending> ending = worker_->process().ending();
      if (const auto reply = worker_->receive(0)) return pass_on(*reply);
      if (ending) {
        return tell(
            {.ended = ending->describe() + log_ending(folder_), .exit_code = ending->exit_code});
      }
      tell({});
      driver_.read_line(0);
    }
  }

  void pass_on(const std::string& reply) {
    protocol::AgentReport report{.reply = reply};
    if (!std::exchange(has_replied_, true)) report.loaded_files = worker_->process().loaded_files();
    tell(report);
  }

  std::filesystem::path folder_;
  protocol::Orders orders_;
  Channel driver_;
  std::optional<WorkerProcess> worker_;
  std::optional<SharedCounter> collectives_;
  bool has_replied_ = false;
};

}  // namespace
}  // namespace trainbench

int main(int count, char** arguments) {
  try {
    if (count != 2) throw std::runtime_error("bench starts this program; see its --ranks");
    // A worker's death must be reported before the launcher ends the job.
    trainbench::wake_when_a_child_ends();
    trainbench::Agent(arguments[1]).serve();
    return 0;
  } catch (const std::exception& error) {
    std::cerr << trainbench::protocol::agent_prefix + std::string(error.what()) + '\n';
    return 2;
  }
}
