#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <iostream>

#include "bench/backends/python_place.h"
#include "bench/cli/commands/commands.h"
#include "bench/cli/commands/exit_code.h"
#include "bench/cli/options/shared_options.h"
#include "bench/doctor/facts/facts_file.h"
#include "bench/doctor/live/backend_facts.h"
#include "bench/doctor/live/examination.h"
#include "bench/doctor/live/host_facts.h"
#include "bench/doctor/pasted/explanation.h"
#include "bench/doctor/rules/rules.h"
#include "bench/doctor/views/summary.h"
#include "reports/run/run_json.h"
#include "reports/words.h"
#include "system/files.h"
#include "system/interrupt.h"
#include "workloads/input_error.h"

namespace trainbench {
namespace {

struct DoctorRequest {
  std::optional<std::string> facts_path;
  std::optional<std::string> save_path;
  std::optional<std::string> log_path;
  std::optional<std::string> python;
  std::optional<BackendOption> backends;
  Settings settings;
  bool verbose = false;
  std::string format;
};

void declare_doctor_options(Options& options, DoctorRequest& request) {
  const auto file = [&](const char* name, const char* help, std::optional<std::string>& path) {
    options.value(name, "FILE", help, [&path](const std::string& text) {
      if (path || text.empty()) throw InputError("expected one file");
      path = text;
    });
  };
  file("--facts", "Diagnose a saved or typed machine (- reads stdin)", request.facts_path);
  file("--save-facts", "Write the facts, without user or host names", request.save_path);
  file("--explain", "Find the cause in a log, or in pasted versions (- reads stdin)",
       request.log_path);
  options.value("--python", "ENV",
                "Examine this environment or interpreter (default: the active one)",
                [&request](const std::string& text) {
                  if (request.python || text.empty()) throw InputError("expected one environment");
                  request.python = text;
                });
  options.flag("--verbose", "Also list each GPU's properties and the files loaded",
               request.verbose);
  request.backends.emplace(options);
  declare_settings(options, request.settings);
  options.format({"table", "json"}, request.format);
  options.footer("Exit codes: 0 no error was found, 2 bad usage or input, 4 an error was found");
}

// Calls `use` with the text of a file or pipe. What goes wrong is reported with the file's name.
template <class Use>
auto with_input(const std::string& path, std::size_t most_mebibytes, const Use& use) {
  try {
    std::ifstream file(path, std::ios::binary);
    std::istream& input = path == "-" ? std::cin : file;
    std::string text;
    for (std::array<char, 1 << 16> block{}; input;) {
      text.append(block.data(), input.read(block.data(), block.size()).gcount());
      if (text.size() > most_mebibytes << 20) {
        throw InputError(fmt::format("larger than {} MiB", most_mebibytes));
      }
    }
    if (!input.eof()) throw std::system_error(errno, std::generic_category());
    return use(text);
  } catch (const std::runtime_error& error) {
    throw InputError(fmt::format("{}: {}", path == "-" ? "standard input" : path, error.what()));
  }
}

// With --backend, only what those back ends need is examined.
std::optional<doctor::PythonChoice> python_to_examine(const DoctorRequest& request) {
  if (!request.python && request.backends->is_given()) return std::nullopt;
  SelectedBackend stand_in;
  use_python(stand_in, request.python.value_or(""));
  if (!stand_in.program.empty()) return {{stand_in.program.front(), request.python.has_value()}};
  if (!request.python) return std::nullopt;
  throw InputError(
      fmt::format("--python: there is no Python at '{}'; name an interpreter or the "
                  "folder of a virtual or conda environment",
                  *request.python));
}

doctor::MachineFacts gather_facts(DoctorRequest& request) {
  const Cpu cpu = this_cpu();
  std::vector<int>& threads = request.settings.threads;
  if (request.facts_path) {
    doctor::MachineFacts facts = with_input(*request.facts_path, 16, doctor::parse_facts);
    if (request.backends->is_given()) {
      facts.requested = doctor::request_of(request.backends->selected(cpu));
    }
    if (!threads.empty()) facts.threads = std::ranges::max(threads);
    return facts;
  }
  if (threads.empty()) threads = {cpu.default_threads()};
  std::vector<SelectedBackend> backends = request.backends->selected(cpu);
  const DeferredInterrupts deferred;
  return doctor::examine(backends, cpu, request.settings, python_to_examine(request));
}

int present_diagnosis(const DoctorRequest& request, const Json& facts,
                      const std::vector<Finding>& findings, const std::string& text) {
  std::cout << (request.format == "json"
                    ? json_text({{"facts", facts}, {"findings", findings_json(findings)}})
                    : text);
  const bool stopped = std::ranges::count(findings, Severity::error, &Finding::severity) > 0;
  return stopped ? exit_code::cannot_run : exit_code::done;
}

int explain_log_file(const DoctorRequest& request) {
  if (request.facts_path || request.save_path) {
    throw InputError("--explain reads only a log; it does not go with --facts or --save-facts");
  }
  const auto [facts, findings] = with_input(*request.log_path, 256, doctor::explain_log);
  std::string text = (facts ? doctor::summary_table(*facts) + '\n' : "") + findings_text(findings);
  if (std::ranges::count(findings, Severity::note, &Finding::severity) == std::ssize(findings)) {
    text +=
        "No known problem matches this log, which does not show that the set-up is sound.\n"
        "If something fails, paste the whole error together with the output of:\n"
        "  nvidia-smi\n"
        "  nvcc --version\n"
        "  python -m torch.utils.collect_env    (without PyTorch: pip list, or conda list)\n"
        "Or run bench doctor on that machine.\n";
  }
  return present_diagnosis(request, facts ? doctor::facts_json(*facts) : Json::object(), findings,
                           text);
}

std::string doctor_conclusion(const std::vector<Finding>& findings) {
  const auto count = [&](Severity severity) {
    return std::ranges::count(findings, severity, &Finding::severity);
  };
  if (count(Severity::note) == std::ssize(findings)) return "No errors or warnings.\n";
  return fmt::format("{}, {}.\n", counted(count(Severity::error), "error"),
                     counted(count(Severity::warning), "warning"));
}

std::string diagnosis_text(const doctor::MachineFacts& facts, std::vector<Finding> findings,
                           bool verbose) {
  const std::string table =
      doctor::summary_table(facts) + (verbose ? doctor::details_listing(facts) : "");
  // Every machine has builds that suit it less, and their rows say so already.
  std::erase_if(findings, [&](const Finding& finding) {
    return !verbose && finding.severity == Severity::note &&
           (finding.id == "isa-unused" || finding.id == "cpu-lacks-isa");
  });
  return table + '\n' + findings_text(findings) + doctor_conclusion(findings);
}

}  // namespace

int doctor_command(Options& options) {
  DoctorRequest request;
  declare_doctor_options(options, request);
  options.parse();
  if (request.python && (request.log_path || request.facts_path)) {
    throw InputError("--python examines this machine; it does not go with --facts or --explain");
  }
  if (request.log_path) return explain_log_file(request);

  const doctor::MachineFacts facts = gather_facts(request);
  const std::vector<Finding> findings = doctor::diagnose(facts);
  const int code = present_diagnosis(request, doctor::facts_json(facts), findings,
                                     diagnosis_text(facts, findings, request.verbose));
  if (request.save_path) {
    const doctor::Names names = doctor::private_names(current_environment());
    try {
      write_atomically(*request.save_path, json_text(doctor::anonymous_facts_json(facts, names)));
    } catch (const std::system_error& error) {
      throw InputError(std::string("--save-facts: ") + error.what());
    }
    std::cerr << "Saved in " << *request.save_path << '\n';
  }
  return code;
}

}  // namespace trainbench
