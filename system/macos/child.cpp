#include "system/posix/child.h"

#include <fcntl.h>
#include <libproc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <set>

namespace trainbench {

void prepare_child(const Command& /*command*/, int /*parent*/) {}

// There is no signal for a parent's death. A shell waits for the end of a pipe that only we hold.
std::shared_ptr<void> watch_over_child(const Command& command, int child) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) return {};
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  const std::string script = std::string("read line; kill -s ") +
                             (command.may_tidy_up ? "TERM" : "KILL") + " -- -" +
                             std::to_string(child);
  const int watcher = fork();
  if (watcher == 0) {
    setpgid(0, 0);  // away from the terminal's signals
    dup2(ends[0], STDIN_FILENO);
    execl("/bin/sh", "sh", "-c", script.c_str(), nullptr);
    _exit(127);
  }
  close(ends[0]);
  return {nullptr, [watcher, held = ends[1]](void* /*nothing*/) {
            if (watcher > 0 && kill(watcher, SIGKILL) == 0) waitpid(watcher, nullptr, 0);
            close(held);
          }};
}

// The system's own libraries lie in one shared cache, and are not among these.
std::vector<std::string> Process::loaded_files() const {
  std::set<std::string> files;
  proc_regionwithpathinfo region{};
  for (std::uint64_t address = 0;
       proc_pidinfo(id_, PROC_PIDREGIONPATHINFO, address, &region, sizeof region) > 0;
       address = region.prp_prinfo.pri_address + region.prp_prinfo.pri_size) {
    const std::string file = region.prp_vip.vip_path;
    if (file.ends_with(".dylib") || file.ends_with(".so")) files.insert(file);
  }
  return {files.begin(), files.end()};
}

LinkedLibraries linked_libraries(const std::filesystem::path& /*program*/,
                                 const Environment& /*environment*/, double /*timeout_seconds*/) {
  return {};
}

}  // namespace trainbench
