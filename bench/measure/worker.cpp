#include "bench/measure/worker.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <fstream>

#include "bench/protocol.h"
#include "bench/system/interrupt.h"
#include "bench/system/stopwatch.h"
#include "workloads/text.h"

namespace trainbench {
namespace {

// `+OMP_NUM_THREADS=1` lowers one back end's thread count.
int threads_of(const Contender& contender, int threads) {
  const auto own = contender.variables.find("OMP_NUM_THREADS");
  if (own == contender.variables.end()) return threads;
  int wanted = threads;
  std::from_chars(own->second.data(), own->second.data() + own->second.size(), wanted);
  return std::clamp(wanted, 1, threads);
}

Command worker_command(const Contender& contender, int threads, const Cpu& cpu,
                       const std::filesystem::path& folder) {
  Command command{contender.program, worker_environment(contender, threads, cpu),
                  cpu.cpus_for(threads)};
  command.arguments.insert(command.arguments.end(), {"--serve", folder});
  return command;
}

std::filesystem::path made_folder(const std::filesystem::path& folder) {
  create_directories(folder);
  return folder;
}

std::string last_line_of(const std::filesystem::path& log) {
  constexpr std::streamoff tail_bytes = 2000;
  std::ifstream file(log, std::ios::ate);
  file.seekg(std::max<std::streamoff>(0, file.tellg() - tail_bytes));
  std::string last;
  for (std::string line; std::getline(file, line);) {
    if (!trim(line).empty()) last = trim(line);
  }
  return last;
}

}  // namespace

void check_reported_seconds(double seconds, double request_seconds) {
  // The worker's span lies inside ours; the slack is for clocks that tick differently.
  if (!(seconds > 0 && seconds <= 1.1 * request_seconds + 1e-3)) {
    throw RowError(Status::failed,
                   fmt::format("the worker reported {} s for a request that took {:.3g} s", seconds,
                               request_seconds));
  }
}

Environment worker_environment(const Contender& contender, int threads, const Cpu& cpu) {
  Environment environment = current_environment();
  // These would set Google Benchmark's flags, or choose another back end.
  std::erase_if(environment, [](const auto& variable) {
    return variable.first.starts_with("BENCHMARK_") || variable.first == "TRAINBENCH_VARIANT";
  });
  environment["OMP_NUM_THREADS"] = environment["MKL_NUM_THREADS"] = std::to_string(threads);
  environment["OMP_DYNAMIC"] = "false";
  environment["OMP_PROC_BIND"] = threads <= std::ssize(cpu.allowed) ? "true" : "false";
  for (const auto& [name, value] : contender.variables) environment[name] = value;
  return environment;
}

Worker::Worker(const Contender& contender, int threads, const Cpu& cpu, const Settings& settings,
               const std::filesystem::path& folder)
    : folder_(made_folder(folder)),
      timeout_seconds_(settings.timeout_seconds),
      usual_timeout_seconds_(contender.entry.members.value("timeout_seconds", 60.0)),
      requests_(folder / protocol::requests),
      replies_(folder / protocol::replies),
      process_(worker_command(contender, threads, cpu, folder), folder / "log", folder / "log") {
  const Stopwatch startup;
  Json greeting = ask({{"request", "start"},
                       {"protocol", protocol::version},
                       {"threads", threads_of(contender, threads)},
                       {"device", settings.device}});
  startup_seconds_ = startup.seconds();
  if (greeting["protocol"] != protocol::version) {
    throw RowError(Status::skipped, fmt::format("its worker speaks protocol {}, and this driver {}",
                                                greeting["protocol"].dump(), protocol::version));
  }
  greeting_ = std::move(greeting);
}

Json Worker::ask(const Json& request, double flops) {
  constexpr double slowest_flops_per_second = 1e9;
  if (!requests_.write_line(request.dump())) fail(Status::failed, "does not read its requests");
  process_.resume();
  const std::string line = await_line(
      timeout_seconds_.value_or(usual_timeout_seconds_ + flops / slowest_flops_per_second));
  process_.suspend();

  Json reply = Json::parse(line, nullptr, false);
  if (!reply.is_object() || !reply["status"].is_string()) {
    fail(Status::failed, "sent something that is not a reply: " + excerpt(line));
  }
  if (reply["status"] == "ok") return reply;
  throw RowError(reply["status"] == "skipped" ? Status::skipped : Status::failed,
                 reply["reason"].is_string() ? reply["reason"].get<std::string>() : excerpt(line));
}

std::string Worker::await_line(double limit_seconds) {
  constexpr double poll_seconds = 0.05;
  for (const Stopwatch waited; waited.seconds() < limit_seconds;) {
    throw_if_interrupted();
    if (auto line = replies_.read_line(poll_seconds)) return std::move(*line);
    if (const std::optional<Ending> ending = process_.ending()) {
      if (auto line = replies_.read_line(0)) return std::move(*line);
      // The loader's code for a missing library: this machine lacks the back end.
      const bool never_loaded = ending->exit_code == 127 && greeting_.is_null();
      fail(never_loaded ? Status::skipped : Status::failed, ending->describe());
    }
  }
  // The reply may have come while the driver itself was stopped, as by Ctrl-Z.
  if (auto line = replies_.read_line(0)) return std::move(*line);
  fail(Status::failed,
       fmt::format("timed out: no reply in {:.3g} s (--timeout sets the limit)", limit_seconds));
}

void Worker::fail(Status status, const std::string& what) const {
  const std::string said = last_line_of(folder_ / "log");
  throw RowError(status, "the worker " + what + (said.empty() ? "" : "; its log ends: " + said));
}

}  // namespace trainbench
