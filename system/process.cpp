#include "system/process.h"

#include <uv.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <span>
#include <sstream>
#include <thread>

#include "system/files.h"
#include "system/interrupt.h"
#include "system/platform.h"

namespace trainbench {

Environment current_environment() {
  uv_env_item_t* first = nullptr;
  int count = 0;
  uv_os_environ(&first, &count);
  Environment variables;
  for (const uv_env_item_t& variable : std::span(first, count)) {
    std::string name = variable.name;
    if (platform.name == "windows") boost::algorithm::to_upper(name);
    variables.emplace(name, variable.value);
  }
  uv_os_free_environ(first, count);
  return variables;
}

std::vector<std::filesystem::path> listed_folders(const Environment& environment,
                                                  const std::string& variable) {
  const auto found = environment.find(variable);
  std::istringstream list(found == environment.end() ? "" : found->second);
  std::vector<std::filesystem::path> folders;
  for (std::string folder; std::getline(list, folder, platform.path_separator);) {
    folders.emplace_back(folder);
  }
  return folders;
}

std::optional<std::filesystem::path> find_program(const std::filesystem::path& name,
                                                  const Environment& environment) {
  std::vector<std::filesystem::path> folders = listed_folders(environment);
  if (!environment.contains("PATH")) folders = {"/bin", "/usr/bin"};  // as the system assumes
  if (name.has_parent_path()) folders = {""};
  for (const std::filesystem::path& folder : folders) {
    for (const char* suffix : {platform.program_suffix, ""}) {
      std::filesystem::path file = (folder / name) += suffix;
      std::error_code unreadable;
      uv_fs_t request;
      constexpr int executable = 1;  // X_OK
      const int refusal =
          uv_fs_access(nullptr, &request, file.string().c_str(), executable, nullptr);
      uv_fs_req_cleanup(&request);
      if (refusal == 0 && is_regular_file(file, unreadable)) return file;
    }
  }
  return std::nullopt;
}

std::optional<Ending> Process::wait(double timeout_seconds) const {
  constexpr double slice_seconds = 0.05;
  for (const AwakeStopwatch waited; !ending() && waited.seconds() < timeout_seconds;) {
    throw_if_interrupted();
    linger(std::min(slice_seconds, timeout_seconds - waited.seconds()));
  }
  return ending();
}

void Process::linger(double timeout_seconds) const {
  for (const AwakeStopwatch waited; !ending() && waited.seconds() < timeout_seconds;) {
    const double pause_seconds = std::clamp(waited.seconds() / 4, 0.0005, 0.05);
    std::this_thread::sleep_for(std::chrono::duration<double>(pause_seconds));
  }
}

CommandResult run_command(const Command& command, double timeout_seconds) {
  const TemporaryFolder folder;
  const std::filesystem::path output = folder.path() / "output";
  const std::filesystem::path errors = folder.path() / "errors";
  // What a command that is killed leaves behind goes with the folder.
  Command contained = command;
  contained.environment.try_emplace("TMPDIR", folder.path().string());
  const std::optional<Ending> ending = Process(contained, output, errors).wait(timeout_seconds);
  return {ending.value_or(Ending{}), !ending, read_text(output), read_text(errors)};
}

}  // namespace trainbench
