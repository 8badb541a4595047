// A program for the tests of processes.

#include <cstdlib>
#include <iostream>
#include <nlohmann/json.hpp>
#include <thread>

#include "system/append_file.h"
#include "system/cpu.h"
#include "system/files.h"
#include "system/process.h"
#include "system/shared_counter.h"

int main(int count, char** arguments) {
  using namespace trainbench;
  const std::vector<std::string> words(arguments + 1, arguments + count);
  if (words.at(0) == "tell") {
    std::cout << nlohmann::json{{"words", words},
                                {"cpus", cpus_of_this_thread()},
                                {"first_choice", this_cpu().cpus_for(1)},
                                {"variable", current_environment()["TOLD"]}};
    return 0;
  }
  if (words[0] == "launch") return run_command({{words.begin() + 2, words.end()}}, 300).exit_code;
  const std::filesystem::path folder = words.at(1);
  SharedCounter counter(folder / "count");
  if (words[0] == "count") {
    const AppendFile held(folder / "held");
    for (;; counter.increment()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  // Dies with a suspended child, and with no destructor run.
  const Process child({{executable_path().string(), "count", words[1]}}, folder / "log",
                      folder / "log");
  while (counter.value() == 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  child.suspend();
  std::_Exit(7);
}
