#pragma once

#include <csignal>
#include <functional>

#include "system/channel.h"
#include "tests/support/project.h"

namespace trainbench {

// Waits up to two minutes for the condition, and returns whether it came true.
bool eventually(const std::function<bool()>& condition);

// `bench`, running while the test goes on. Its job folders are in jobs().
class BackgroundBench {
 public:
  // `prefix` is a command that runs it, such as `unshare`.
  explicit BackgroundBench(const std::vector<std::string>& arguments,
                           const std::vector<std::string>& prefix = {},
                           const Environment& extra = {});

  int id() const { return process_.id(); }
  std::filesystem::path jobs() const { return folder_.path() / "jobs"; }
  std::string errors() const { return read_text(folder_.path() / "errors"); }
  bool eventually_says(const std::string& text) const;
  void press_enter() const { input_.write_line(""); }
  // The workers, agents and launchers that it has started and that are still alive.
  std::vector<int> helpers() const;

  BenchResult result() const;

 private:
  TemporaryFolder folder_;
  Channel input_{folder_.path() / "input"};
  Process process_;
};

}  // namespace trainbench
