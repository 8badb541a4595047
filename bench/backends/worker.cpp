#include "bench/backends/worker.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bench/backends/environment.h"
#include "bench/backends/thread_check.h"
#include "bench/launch/variables.h"
#include "bench/protocol/files.h"
#include "bench/ranks/rank_connection.h"
#include "system/interrupt.h"
#include "system/platform.h"
#include "system/stopwatch.h"
#include "workloads/input_error.h"

namespace trainbench {
namespace {

void check_reported_seconds(double seconds, const Stopwatch& asked) {
  // The worker's span lies inside ours; the slack is for clocks that tick differently.
  if (seconds > 0 && seconds <= 1.1 * asked.seconds() + 1e-3) return;
  throw RowError(Status::failed,
                 fmt::format("the worker reported {} s for a request that took {:.3g} s", seconds,
                             asked.seconds()));
}

constexpr double slowest_flops_per_second = 1e9;

double reply_limit_seconds(const SelectedBackend& backend, const Settings& settings, double flops) {
  if (settings.debugging) return INFINITY;
  return settings.timeout_seconds.value_or(backend.entry.members.value("timeout_seconds", 60.0) +
                                           flops / slowest_flops_per_second);
}

}  // namespace

Launch launch_of(const SelectedBackend& backend, Parallelism parallelism, const Cpu& cpu,
                 const Settings& settings) {
  return {.ranks = parallelism.ranks,
          .options = settings.launch,
          .mpi = mpi_of(backend),
          .agent = own_worker_folder() / (std::string("rank-agent") + platform.program_suffix),
          .environment = inheritable(current_environment()),
          .orders = {.program = backend.program,
                     .variables = worker_variables(backend, parallelism, cpu),
                     .inherited = variables_with_role(VariableRole::time, current_environment()),
                     .unset = backend.unset,
                     .allows_debugger = is_debugged(backend, settings)},
          .limit_seconds = reply_limit_seconds(backend, settings, 0)};
}

std::unique_ptr<Connection> launch_locally(const SelectedBackend& backend, int threads,
                                           const Cpu& cpu, const Settings& settings,
                                           const std::filesystem::path& folder) {
  return start_locally({.arguments = backend.program,
                        .environment = worker_environment(backend, threads, cpu),
                        .cpus = cpu.cpus_for(threads),
                        .allows_debugger = is_debugged(backend, settings)},
                       folder);
}

template <class Request>
std::vector<typename Request::Reply> Worker::ask_ranks(Request request, double flops) {
  std::vector<std::string> lines;
  for (const ProcessPlace& place : connection_->places()) {
    if constexpr (requires { request.outputs; }) {
      if (request.outputs) request.outputs = output_file(place.record.rank).string();
    }
    lines.push_back(protocol::request_line(request));
  }
  try {
    const auto replies =
        connection_->exchange(lines, reply_limit_seconds(backend_, settings_, flops));
    require_ok(replies);
    std::vector<typename Request::Reply> answers;
    for (const protocol::Reply& reply : replies) reply.members.get_to(answers.emplace_back());
    return answers;
  } catch (const Json::exception& error) {
    throw RowError(Status::failed,
                   fmt::format("the worker's reply is malformed: {}", error.what()));
  }
}

void Worker::require_ok(const std::vector<protocol::Reply>& replies) const {
  const auto refusal = std::ranges::find_if_not(replies, &protocol::Reply::is_ok);
  if (refusal == replies.end()) return;
  const bool all_skip_alike = std::ranges::all_of(replies, [&](const protocol::Reply& reply) {
    return reply.is_skip() && reply.reason == refusal->reason;
  });
  const auto rank = static_cast<int>(refusal - replies.begin());
  const std::string who =
      replies.size() > 1 && !all_skip_alike ? connection_->name_of(rank) + ": " : "";
  throw RowError(refusal->is_skip() ? Status::skipped : Status::failed, who + refusal->reason);
}

Worker::Worker(const SelectedBackend& backend, Parallelism parallelism, const Cpu& cpu,
               const Settings& settings, const std::filesystem::path& folder,
               std::unique_ptr<Connection> launched)
    : backend_(backend),
      settings_(settings),
      folder_(folder),
      is_launched_(needs_launcher(parallelism, settings)),
      connection_(std::move(launched)) {
  const auto [threads, ranks] = parallelism;
  if (!connection_) {
    connection_ = is_launched_
                      ? start_ranks(launch_of(backend, parallelism, cpu, settings), threads, folder)
                      : launch_locally(backend, threads, cpu, settings, folder);
  }
  const AwakeStopwatch startup;
  const auto replies = ask_ranks(protocol::StartRequest{
      .threads = threads_to_ask(backend, threads), .ranks = ranks, .device = settings.device});
  start_reply_ = replies[0];
  startup_seconds_ = startup.seconds();
  if (start_reply_.protocol != protocol::version) {
    throw RowError(Status::skipped, fmt::format("its worker speaks protocol {}, and this driver {}",
                                                start_reply_.protocol, protocol::version));
  }
  for (int rank = 0; rank < std::ssize(replies); ++rank) {
    auto finding = check_threads(backend, threads, connection_->places()[rank].record.cpus,
                                 replies[rank], connection_->name_of(rank));
    if (!thread_finding_) thread_finding_ = std::move(finding);
  }
  if (start_reply_.ranks == ranks) return;
  const Mpi mpi = mpi_of(backend);
  throw InputError(fmt::format(
      "the launcher started {} ranks of {}, and each believes that it is one of {}. So it belongs "
      "to another MPI than the worker's {}; use {}, or with srun choose --mpi=pmix or --mpi=pmi2",
      ranks, backend.label, start_reply_.ranks, mpi.family, mpi.mpiexec));
}

protocol::PlanReply Worker::plan(const protocol::PlanRequest& request, double flops,
                                 double compiling_seconds) {
  const auto replies = ask_ranks(request, flops + compiling_seconds * slowest_flops_per_second);
  protocol::PlanReply joint = replies[0];
  for (const protocol::PlanReply& reply : replies) {
    joint.setup_seconds = std::max(joint.setup_seconds, reply.setup_seconds);
  }
  return joint;
}

protocol::TimeReply Worker::time(const protocol::TimeRequest& request, double flops) {
  const Stopwatch asked;
  const auto replies = ask_ranks(request, flops);
  protocol::TimeReply joint;
  for (const protocol::TimeReply& reply : replies) {
    if (request.runs > 0) check_reported_seconds(reply.seconds, asked);
    // A step of training lasts until its slowest rank has ended.
    joint.seconds = std::max(joint.seconds, reply.seconds);
    joint.device_seconds = std::max(joint.device_seconds, reply.device_seconds);
    if (!reply.communication_seconds) continue;
    joint.communication_seconds =
        joint.communication_seconds.value_or(0) +
        *reply.communication_seconds / static_cast<double>(replies.size());
  }
  return joint;
}

protocol::ProfileReply Worker::profile(const protocol::ProfileRequest& request, double flops) {
  const auto replies = ask_ranks(request, flops);
  protocol::ProfileReply joint = replies[0];
  for (const protocol::ProfileReply& reply : replies) {
    joint.peak_memory_bytes = std::max(joint.peak_memory_bytes, reply.peak_memory_bytes);
  }
  return joint;
}

bool Worker::has_announced(const std::string& feature) const {
  return std::ranges::count(start_reply_.features, feature) > 0;
}

void Worker::release() { ask_ranks(protocol::ReleaseRequest{}); }

void Worker::learn(const protocol::LearnRequest& request) { ask_ranks(request); }

protocol::TrainReply Worker::train(double flops) {
  const Stopwatch asked;
  const auto reply = ask_ranks(protocol::TrainRequest{output_file().string()}, flops)[0];
  check_reported_seconds(reply.simulation + reply.inference + reply.transfer + reply.update, asked);
  return reply;
}

std::filesystem::path Worker::output_file(int rank) const {
  return connection_->places().at(rank).folder / protocol::outputs;
}

}  // namespace trainbench
