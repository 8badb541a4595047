#include "bench/doctor/live/probes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "bench/backends/manifest.h"
#include "bench/doctor/facts/facts_file.h"
#include "bench/doctor/facts/plain_text.h"
#include "workloads/input_error.h"
#include "workloads/text.h"

namespace trainbench::doctor {
namespace {

MachineFacts run_probe(const Prober& prober, const std::string& subject, Names arguments) {
  const auto program = own_worker_folder() / "doctor-probe";
  arguments.insert(arguments.begin(), {program.string(), subject});
  const auto output = prober.ask(subject, arguments);
  if (!output)
    prober.facts.failed_probes.push_back({subject, "cannot be started", program.string()});
  return prober.published_facts(subject, output.value_or(""));
}

}  // namespace

MachineFacts Prober::published_facts(const std::string& name, const std::string& output) const {
  constexpr std::string_view mark = "\nfacts: ";
  const std::size_t at = output.rfind(mark);
  if (at == std::string::npos) return {};
  try {
    return parse_facts(split(std::string_view(output).substr(at + mark.size()), '\n').front());
  } catch (const InputError& error) {
    facts.failed_probes.push_back({name, std::string("got a senseless answer: ") + error.what()});
    return {};
  }
}

std::optional<std::string> Prober::ask(const std::string& name, const Names& arguments) const {
  const CommandResult result = run_command({arguments, environment}, timeout_seconds);
  if (result.exit_code == 127 && result.errors.starts_with("cannot start")) return std::nullopt;
  if (result.exit_code != 0) {
    facts.failed_probes.push_back(
        {name,
         result.timed_out ? fmt::format("gave no answer within {:g} s", timeout_seconds)
                          : result.describe(),
         fmt::to_string(fmt::join(arguments, " "))});
  }
  return plain_text(result.output);
}

void Prober::driver() const {
  MachineFacts found = run_probe(*this, "driver", {});
  found.driver.kernel_module = facts.driver.kernel_module;
  found.driver.pci_devices = facts.driver.pci_devices;
  facts.driver = found.driver;
  facts.gpus = found.gpus;
}

void Prober::libraries(const Names& linked) const {
  const MachineFacts found = run_probe(*this, "libraries", linked);
  facts.cublas = found.cublas;
  facts.cudnn = found.cudnn;
  facts.nccl = found.nccl;
  facts.mpi = found.mpi;
}

void Prober::mpi_launcher(const std::string& program) const {
  // MS-MPI's has no --version, and names itself above its help.
  const bool is_microsofts = facts.os == "windows";
  const auto launcher = ask("mpiexec", {program, is_microsofts ? "-help" : "--version"});
  if (!launcher) return;
  // Open MPI names itself on the first line; MPICH's Hydra gives its version on the second.
  const auto lines = split(*launcher, '\n');
  facts.mpi.launcher = lines[0].starts_with("HYDRA") && lines.size() > 1
                           ? fmt::format("MPICH {}", split(lines[1], ':').back())
                           : std::string(lines[0]);
}

Names Prober::linked_files(const std::filesystem::path& program, Build& build) const {
  const auto [files, missing] = linked_libraries(program, environment, timeout_seconds);
  if (!missing.empty()) build.missing_libraries = missing;
  return files;
}

}  // namespace trainbench::doctor
