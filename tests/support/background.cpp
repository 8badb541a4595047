#include "tests/support/background.h"

#include <thread>

#include "system/stopwatch.h"
#include "workloads/field.h"
#include "workloads/text.h"

namespace trainbench {
namespace {

Command background_command(const std::vector<std::string>& arguments,
                           const std::vector<std::string>& prefix, const Environment& extra,
                           const std::filesystem::path& folder) {
  create_directories(folder / "jobs");
  Command command = bench_command(arguments, extra);
  command.environment["TMPDIR"] = (folder / "jobs").string();
  command.input = folder / "input";
  command.arguments.insert(command.arguments.begin(), prefix.begin(), prefix.end());
  command.working_folder = folder;
  return command;
}

}  // namespace

bool eventually(const std::function<bool()>& condition) {
  for (const Stopwatch waited; waited.seconds() < 120;) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return false;
}

BackgroundBench::BackgroundBench(const std::vector<std::string>& arguments,
                                 const std::vector<std::string>& prefix, const Environment& extra)
    : process_(background_command(arguments, prefix, extra, folder_.path()),
               folder_.path() / "output", folder_.path() / "errors") {}

bool BackgroundBench::eventually_says(const std::string& text) const {
  eventually([&] { return says(errors(), text) || process_.ending(); });
  return says(errors(), text);
}

std::vector<int> BackgroundBench::helpers() const {
  std::vector<int> ids;
  for (const std::filesystem::path& process : std::filesystem::directory_iterator("/proc")) {
    int id = 0;
    // All of them inherit TMPDIR. A process that has ended has no environment.
    if (read_number(process.filename().string(), id) && id != process_.id() &&
        contains(read_text(process / "environ"), jobs().string())) {
      ids.push_back(id);
    }
  }
  return ids;
}

BenchResult BackgroundBench::result() const {
  const std::optional<Ending> ending = process_.wait(500);
  return {{ending.value_or(Ending{}), !ending, read_text(folder_.path() / "output"), errors()}};
}

}  // namespace trainbench
