#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "bench/cli/commands.h"
#include "bench/cli/exit_code.h"
#include "bench/system/interrupt.h"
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
    {"advise", "Say whether CPU or GPU is faster, and from which batch size", advise_command},
    {"report", "Render saved runs as HTML, Markdown, CSV or for a dashboard", report_command},
    {"doctor", "Say whether driver, toolkit and libraries fit, and how to fix them",
     doctor_command},
    {"compare", "Say whether CANDIDATE is faster than BASE: back ends or saved runs",
     compare_command},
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
         "  bench --case conv:n=8,c=64,h=56,w=56,k=64,r=3,s=3,pad=1\n"
         "\nExit codes: 0 done, 1 slower (--gate), 2 bad usage or input, 3 a wrong or\n"
         "failed row, 4 a named back end cannot run, 5 undecided (--gate)\n";
}

int dispatch(std::vector<std::string> arguments) {
  auto command = subcommands.begin();
  if (!arguments.empty() && !arguments[0].starts_with('-')) {
    command = std::ranges::find(subcommands, arguments[0], &Subcommand::name);
    if (command == subcommands.end()) {
      std::vector<std::string> names(subcommands.size());
      std::ranges::transform(subcommands, names.begin(), &Subcommand::name);
      throw InputError(unknown_name("command", arguments[0], names));
    }
    arguments.erase(arguments.begin());
  }
  Options options("bench " + command->name, command->summary, std::move(arguments));
  if (command == subcommands.begin()) options.footer(overview());
  const int code = command->execute(options);
  if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
  return code;
}

}  // namespace
}  // namespace trainbench

int main(int count, char** arguments) {
  using namespace trainbench;
  try {
    return dispatch({arguments + 1, arguments + count});
  } catch (const HelpShown&) {
    return exit_code::done;
  } catch (const Interrupted& interrupted) {
    return interrupted.exit_code;
  } catch (const std::bad_alloc&) {
    std::cerr << "bench: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "bench: " << error.what() << '\n';
  }
  return exit_code::bad_input;
}
