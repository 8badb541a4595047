#include "system/posix/child.h"

#include <fmt/format.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <set>
#include <sstream>

#include "system/cpu.h"
#include "system/files.h"

namespace trainbench {

void prepare_child(const Command& command, int parent) {
  prctl(PR_SET_PDEATHSIG, command.may_tidy_up ? SIGTERM : SIGKILL);
  if (command.allows_debugger) prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
  if (getppid() != parent) _exit(127);
  personality(personality(0xffffffff) & ~ADDR_NO_RANDOMIZE);
  if (!command.cpus.empty()) pin_this_thread(command.cpus);
}

std::shared_ptr<void> watch_over_child(const Command& /*command*/, int /*child*/) { return {}; }

std::vector<std::string> Process::loaded_files() const {
  std::istringstream maps(read_text(fmt::format("/proc/{}/maps", id_)));
  std::set<std::string> files;
  for (std::string line; std::getline(maps, line);) {
    const std::size_t slash = line.find('/');
    if (slash != std::string::npos && line.find(".so", line.rfind('/')) != std::string::npos) {
      files.insert(line.substr(slash));
    }
  }
  return {files.begin(), files.end()};
}

LinkedLibraries linked_libraries(const std::filesystem::path& program,
                                 const Environment& environment, double timeout_seconds) {
  std::istringstream listing(run_command({{"ldd", program}, environment}, timeout_seconds).output);
  LinkedLibraries linked;
  for (std::string line; std::getline(listing >> std::ws, line);) {
    const std::size_t slash = line.find('/');
    if (line.ends_with("=> not found")) {
      linked.missing.push_back(line.substr(0, line.find(' ')));
    } else if (slash != std::string::npos) {
      linked.files.push_back(line.substr(slash, line.rfind(" (") - slash));
    }
  }
  return linked;
}

}  // namespace trainbench
