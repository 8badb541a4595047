#include "tests/support/project.h"

#include <algorithm>

// CMake writes these.
extern const char* trainbench_source_folder;
extern const char* trainbench_build_folder;

namespace trainbench {

std::filesystem::path source_folder() {
  return std::filesystem::absolute(trainbench_source_folder);
}

std::filesystem::path build_folder() { return std::filesystem::absolute(trainbench_build_folder); }

std::vector<std::filesystem::path> vector_files() {
  const std::filesystem::directory_iterator folder(source_folder() / "tests/vectors");
  std::vector<std::filesystem::path> files(begin(folder), end(folder));
  std::ranges::sort(files);
  return files;
}

Command bench_command(const std::vector<std::string>& arguments, const Environment& extra) {
  Command command{{(build_folder() / "bin" / "bench").string()}};
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  // Tests run side by side, where idle threads that spin only slow the others.
  command.environment["OMP_WAIT_POLICY"] = "passive";
  for (const auto& [name, value] : extra) command.environment[name] = value;
  return command;
}

BenchResult run_bench(const std::vector<std::string>& arguments, const Environment& extra) {
  const TemporaryFolder folder;
  Command command = bench_command(arguments, extra);
  // Job folders that a failure leaves behind go with the working folder.
  if (!extra.contains("TMPDIR")) command.environment["TMPDIR"] = folder.path().string();
  // A reference that an earlier build has cached must not pass for this one's.
  if (!extra.contains("XDG_CACHE_HOME"))
    command.environment["XDG_CACHE_HOME"] = folder.path().string();
  command.working_folder = folder.path();
  return {run_command(command, 500)};
}

}  // namespace trainbench
