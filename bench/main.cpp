#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "bench/cli/commands/commands.h"
#include "bench/cli/commands/exit_code.h"
#include "system/interrupt.h"
#include "system/terminal.h"
#include "workloads/input_error.h"

namespace trainbench {
namespace {

struct Subcommand {
  std::string name;
  std::string summary;
  int (*execute)(Options&);
};

// The first is the default.
const std::vector<Subcommand> subcommands{
    {"run", "Check the environment, then time and verify cases on back ends",
     run_benchmark_command},
    {"list", "List the selected cases, the back ends and the suites", list_command},
    {"verify", "Check results only, against the reference or given files", verify_command},
    {"train", "Train the balance-ball task to its goal on each back end", train_command},
    {"advise", "Say which batch, threads and back end to use, and whether a GPU pays",
     advise_command},
    {"report", "Render saved runs as HTML, Markdown, CSV or for a dashboard", report_command},
    {"doctor", "Say whether driver, toolkit and libraries fit, and how to fix them",
     doctor_command},
    {"compare", "Say whether CANDIDATE is faster than BASE: back ends or saved runs",
     compare_command},
    {"history", "Judge the newest run in a folder against those before it", history_command},
    {"self-check", "Compare a back end with itself, to see how noisy this machine is",
     self_check_command},
};

std::string overview() {
  std::string text = "\nCommands (bench COMMAND --help; the default is run):\n";
  for (const Subcommand& command : subcommands) {
    text += fmt::format("  {:<11} {}\n", command.name, command.summary);
  }
  return text +
         "\nExamples:\n"
         "  bench --backend all\n"
         "  bench --backend eigen-avx2,onednn --suite resnet50 --threads 1\n"
         "  bench --case ppo:3dball,batch=4096 --format json\n"
         "  bench --model mynet.py,batch=64\n"
         "  bench --case gemm:m=8..512,n=512,k=512 --threads 1,2\n"
         "  bench advise --model mynet.py --price cpu=0.10,gpu=2.50\n"
         "  bench --case ppo:walker --ranks 1,2\n"
         "  bench --case conv:n=8,c=64,h=56,w=56,k=64,r=3,s=3,pad=1\n"
         "\nExit codes: 0 done, 1 slower (--gate), 2 bad usage or input, 3 a wrong or\n"
         "failed row, 4 a named back end cannot run or nothing was checked,\n"
         "5 missing or noisy (--gate), 130 or 143 interrupted (--resume finishes the run)\n";
}

const Subcommand& find_command(const std::string& name) {
  const auto command = std::ranges::find(subcommands, name, &Subcommand::name);
  if (command != subcommands.end()) return *command;
  std::vector<std::string> names(subcommands.size());
  std::ranges::transform(subcommands, names.begin(), &Subcommand::name);
  throw InputError(unknown_name("command", name, names));
}

int execute(const Subcommand& command, Invocation& invocation) {
  Options options("bench " + command.name, command.summary, invocation);
  if (&command == &subcommands.front()) options.footer(overview());
  try {
    return command.execute(options);
  } catch (const HelpShown&) {
    return exit_code::done;
  }
}

int dispatch(std::vector<std::string> arguments) {
  const bool names_command = !arguments.empty() && !arguments[0].starts_with('-');
  const Subcommand& command = names_command ? find_command(arguments[0]) : subcommands.front();
  if (names_command) arguments.erase(arguments.begin());
  try {
    Invocation first{arguments};
    return execute(command, first);
  } catch (const ResumeRequested& request) {
    Invocation again = resumed_invocation(request.folder, arguments);
    return execute(find_command(again.earlier.kind == "play" ? "train" : again.earlier.kind),
                   again);
  }
}

}  // namespace
}  // namespace trainbench

int main(int count, char** arguments) {
  using namespace trainbench;
  prepare_standard_streams();
  try {
    const int code = dispatch({arguments + 1, arguments + count});
    if (std::cout.flush()) return code;
    // A reader that has had enough, as `head` has, is no error to speak of.
    throw_if_interrupted();
    throw std::runtime_error("cannot write to standard output");
  } catch (const Interrupted& interrupted) {
    return interrupted.exit_code;
  } catch (const std::bad_alloc&) {
    std::cerr << "bench: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "bench: " << error.what() << '\n';
  }
  return exit_code::bad_input;
}
