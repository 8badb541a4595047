#include "bench/launch/connection.h"
#include "bench/launch/worker_process.h"
#include "system/host.h"
#include "system/interrupt.h"
#include "system/platform.h"

namespace trainbench {
namespace {

class LocalConnection final : public Connection {
 public:
  LocalConnection(const Command& command, const std::filesystem::path& folder)
      : worker_(command, folder) {
    places_ = {{{0, this_host().name, platform.pins_threads ? command.cpus : std::vector<int>()},
                worker_.process().id(),
                folder}};
  }

  std::vector<protocol::Reply> exchange(const std::vector<std::string>& requests,
                                        double limit_seconds) override {
    if (!worker_.send(requests.at(0))) {
      throw ended(0, "does not read its requests" + log_ending(places_[0].folder), 0);
    }
    std::vector replies{parse_reply(0, await_line(limit_seconds))};
    has_replied_ = true;
    return replies;
  }

  std::vector<std::string> loaded_files() const override {
    return worker_.process().loaded_files();
  }
  std::string name_of(int /*rank*/) const override { return "the worker"; }

 private:
  std::string await_line(double limit_seconds) {
    constexpr double poll_seconds = 0.05;
    for (const AwakeStopwatch waited; waited.seconds() < limit_seconds;) {
      throw_if_interrupted();
      if (auto line = worker_.receive(poll_seconds)) return std::move(*line);
      if (const std::optional<Ending> ending = worker_.process().ending()) {
        if (auto line = worker_.receive(0)) return std::move(*line);
        // A scheduler signals every process of a job, and that is no fault of the worker.
        throw_if_interrupted();
        throw ended(0, ending->describe() + log_ending(places_[0].folder), ending->exit_code);
      }
    }
    // The reply may have come while the driver was frozen, of which no signal tells.
    if (auto line = worker_.receive(0)) return std::move(*line);
    throw timed_out(name_of(0), limit_seconds, log_ending(places_[0].folder));
  }

  WorkerProcess worker_;
};

}  // namespace

std::unique_ptr<Connection> start_locally(const Command& command,
                                          const std::filesystem::path& folder) {
  return std::make_unique<LocalConnection>(command, folder);
}

}  // namespace trainbench
