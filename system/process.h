#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace trainbench {

using Environment = std::map<std::string, std::string>;

// Windows knows no case in names, and there they are in capitals.
Environment current_environment();
// Sets a variable of this process unless it has a value, and returns whether it did.
bool set_default_variable(const char* name, const char* value);

// The folders of that environment's PATH, or of another such list.
std::vector<std::filesystem::path> listed_folders(const Environment& environment,
                                                  const std::string& variable = "PATH");
// The executable at this path, or with this bare name on the PATH. Its suffix may be left out.
std::optional<std::filesystem::path> find_program(const std::filesystem::path& name,
                                                  const Environment& environment);

struct Command {
  std::vector<std::string> arguments;  // the first is looked up on the PATH; no shell is involved
  Environment environment = current_environment();
  std::vector<int> cpus;                 // its affinity; none: ours
  std::filesystem::path input;           // none: it reads nothing
  std::filesystem::path working_folder;  // none: ours
  bool allows_debugger = false;  // one that is not its parent, which Linux may otherwise forbid
  bool may_tidy_up = false;      // when this process dies, it is asked to end and not killed
};

struct Ending {
  int exit_code = -1;  // 127 if it could not be started
  int signal = 0;

  // "exited with code 1", "was killed by signal 11 (Segmentation fault)"
  std::string describe() const;
};

// A child and its descendants, which are killed with this object, or with this process.
class Process {
 public:
  Process(const Command& command, const std::filesystem::path& output,
          const std::filesystem::path& errors);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  int id() const { return id_; }
  // Returns when all its threads have stopped.
  void suspend() const;
  void resume() const;
  // Asks it to end, by SIGTERM or Ctrl-Break.
  void terminate() const;
  // Nothing while it is still running.
  std::optional<Ending> ending() const;
  std::optional<Ending> wait(double timeout_seconds) const;
  // As wait(), but for tidying up: an interrupt does not cut it short.
  void linger(double timeout_seconds) const;
  // The shared libraries that it has loaded.
  std::vector<std::string> loaded_files() const;

 private:
  struct Native;

  int id_ = 0;
  std::unique_ptr<Native> native_;
};

struct CommandResult : Ending {
  bool timed_out = false;
  std::string output;
  std::string errors;
};

CommandResult run_command(const Command& command, double timeout_seconds);

// What the loader would load for a program or library, with none of its code run. Empty on macOS.
struct LinkedLibraries {
  std::vector<std::string> files;
  std::vector<std::string> missing;  // by name
};

LinkedLibraries linked_libraries(const std::filesystem::path& program,
                                 const Environment& environment, double timeout_seconds);

}  // namespace trainbench
