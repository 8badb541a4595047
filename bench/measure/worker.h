#pragma once

#include <filesystem>
#include <stdexcept>

#include "bench/measure/contender.h"
#include "bench/measure/settings.h"
#include "bench/system/fifo.h"
#include "bench/system/process.h"

namespace trainbench {

// A row has no time, for this reason.
struct RowError : std::runtime_error {
  RowError(Status kind, const std::string& reason) : std::runtime_error(reason), status(kind) {}
  Status status;
};

// Throws RowError unless a worker can have spent `seconds` within a request of that length.
void check_reported_seconds(double seconds, double request_seconds);

// The environment in which the contender's worker runs.
Environment worker_environment(const Contender& contender, int threads, const Cpu& cpu);

// The driver's side of one worker process. It is suspended whenever it is not answering, because
// idle OpenMP threads spin. All calls throw RowError; after a failed one the worker is useless.
class Worker {
 public:
  // `folder` must not exist yet. It gets the channel and the log.
  Worker(const Contender& contender, int threads, const Cpu& cpu, const Settings& settings,
         const std::filesystem::path& folder);

  // `flops` is the work that the request asks for, which extends the default time limit.
  Json ask(const Json& request, double flops = 0);

  const Json& greeting() const { return greeting_; }
  double startup_seconds() const { return startup_seconds_; }
  const Process& process() const { return process_; }
  const std::filesystem::path& folder() const { return folder_; }

 private:
  std::string await_line(double limit_seconds);
  [[noreturn]] void fail(Status status, const std::string& what) const;

  std::filesystem::path folder_;
  std::optional<double> timeout_seconds_;
  double usual_timeout_seconds_;
  Fifo requests_;
  Fifo replies_;
  Process process_;
  Json greeting_;
  double startup_seconds_ = 0;
};

}  // namespace trainbench
