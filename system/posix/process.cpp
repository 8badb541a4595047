// Written on fork. libuv cannot give a child a parent-death signal, without which a suspended
// worker outlives a killed driver; and it reaps a child at once, after which its id may be
// another's.
#include "system/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "system/posix/child.h"

extern char** environ;  // macOS declares it nowhere

namespace trainbench {
namespace {

std::vector<char*> null_terminated(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

void redirect(int descriptor, const std::filesystem::path& path, int flags) {
  const int opened = open(path.c_str(), flags, 0600);
  if (opened == descriptor) return;
  dup2(opened, descriptor);
  close(opened);
}

// Returns only if it fails. An emulator such as qemu-user does not follow a program into those that
// it starts, so TRAINBENCH_EMULATOR names it.
void execute(std::vector<char*>& arguments) {
  char* emulator = std::getenv("TRAINBENCH_EMULATOR");
  if (emulator != nullptr && execv(arguments[0], arguments.data()) != 0 && errno == ENOEXEC) {
    arguments.insert(arguments.begin(), emulator);
  }
  execvp(arguments[0], arguments.data());
}

// A Ctrl-Z that reached the child before it left our group would stop it where no `fg` reaches.
int fork_into_own_group() {
  sigset_t stop;
  sigset_t previous;
  sigemptyset(&stop);
  sigaddset(&stop, SIGTSTP);
  pthread_sigmask(SIG_BLOCK, &stop, &previous);
  const int id = fork();
  // Both sides set the group, since either may run first.
  if (id >= 0) setpgid(id, id);
  // Ignoring a signal discards one that is pending.
  if (id == 0) std::signal(SIGTSTP, std::signal(SIGTSTP, SIG_IGN));
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  return id;
}

}  // namespace

struct Process::Native {
  std::shared_ptr<void> watch;
};

std::string Ending::describe() const {
  return signal != 0 ? fmt::format("was killed by signal {} ({})", signal, strsignal(signal))
                     : fmt::format("exited with code {}", exit_code);
}

Process::Process(const Command& command, const std::filesystem::path& output,
                 const std::filesystem::path& errors) {
  std::vector<std::string> words = command.arguments;
  std::vector<std::string> variables;
  variables.reserve(command.environment.size());
  for (const auto& [name, value] : command.environment) variables.push_back(name + '=' + value);
  std::vector<char*> arguments = null_terminated(words);
  std::vector<char*> environment = null_terminated(variables);

  const int parent = getpid();
  id_ = fork_into_own_group();
  if (id_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start " + words[0]);
  if (id_ > 0) {
    native_ = std::make_unique<Native>(Native{watch_over_child(command, id_)});
    return;
  }

  prepare_child(command, parent);
  redirect(STDIN_FILENO, command.input.empty() ? "/dev/null" : command.input, O_RDONLY);
  redirect(STDOUT_FILENO, output, O_WRONLY | O_CREAT | O_APPEND);
  redirect(STDERR_FILENO, errors, O_WRONLY | O_CREAT | O_APPEND);
  environ = environment.data();
  if (command.working_folder.empty() || chdir(command.working_folder.c_str()) == 0) {
    execute(arguments);
  }
  dprintf(STDERR_FILENO, "cannot start %s: %s\n", arguments[0], std::strerror(errno));
  _exit(127);
}

Process::~Process() {
  // The child is not reaped before this, so its id cannot have passed to another process.
  kill(-id_, SIGKILL);
  kill(id_, SIGKILL);
  // LLVM's OpenMP removes this file only when a process exits by itself.
  unlink(fmt::format("/dev/shm/__KMP_REGISTERED_LIB_{}_{}", id_, getuid()).c_str());
  native_.reset();
  waitpid(id_, nullptr, 0);
}

void Process::suspend() const {
  kill(-id_, SIGSTOP);
  siginfo_t info{};
  waitid(P_PID, id_, &info, WSTOPPED | WEXITED | WNOWAIT);
}

void Process::resume() const { kill(-id_, SIGCONT); }

void Process::terminate() const { kill(id_, SIGTERM); }

std::optional<Ending> Process::ending() const {
  siginfo_t info{};
  waitid(P_PID, id_, &info, WEXITED | WNOHANG | WNOWAIT);
  // macOS also reports a stop, unasked.
  if (info.si_pid == 0 || info.si_code == CLD_STOPPED || info.si_code == CLD_CONTINUED)
    return std::nullopt;
  return info.si_code == CLD_EXITED ? Ending{.exit_code = info.si_status}
                                    : Ending{.signal = info.si_status};
}

}  // namespace trainbench
