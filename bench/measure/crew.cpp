#include "bench/measure/crew.h"

#include <fmt/format.h>

#include "workloads/text.h"

namespace trainbench {

Json Crew::parse_reply(int rank, const std::string& line) const {
  Json reply = Json::parse(line, nullptr, false);
  if (!reply.is_object() || !reply["status"].is_string()) {
    throw RowError(Status::failed,
                   name_of(rank) + " sent something that is not a reply: " + excerpt(line));
  }
  if (reply["status"] != "ok" && !reply["reason"].is_string()) reply["reason"] = excerpt(line);
  return reply;
}

RowError Crew::ended(int rank, const std::string& how, int exit_code) const {
  // The loader's code for a missing library: this machine lacks the back end.
  const bool never_loaded = exit_code == 127 && !has_replied_;
  return {never_loaded ? Status::skipped : Status::failed, name_of(rank) + ' ' + how};
}

RowError Crew::timed_out(const std::string& who, double limit_seconds, const std::string& log) {
  return {Status::failed,
          fmt::format("{} timed out: no reply in {:.3g} s (--timeout sets the limit){}", who,
                      limit_seconds, log)};
}

Environment worker_variables(const Contender& contender, int threads, const Cpu& cpu) {
  Environment variables = contender.variables;
  variables.insert({{"OMP_NUM_THREADS", std::to_string(threads)},
                    {"MKL_NUM_THREADS", std::to_string(threads)},
                    {"OMP_DYNAMIC", "false"},
                    {"OMP_PROC_BIND", threads <= std::ssize(cpu.allowed) ? "true" : "false"}});
  return variables;
}

Environment inherited_environment() {
  Environment environment = current_environment();
  // These would set Google Benchmark's flags, or choose another back end.
  std::erase_if(environment, [](const auto& variable) {
    return variable.first.starts_with("BENCHMARK_") || variable.first == "TRAINBENCH_VARIANT";
  });
  return environment;
}

Environment worker_environment(const Contender& contender, int threads, const Cpu& cpu) {
  Environment environment = worker_variables(contender, threads, cpu);
  environment.merge(inherited_environment());
  return environment;
}

}  // namespace trainbench
