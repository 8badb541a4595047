#include "bench/doctor/rules/rules.h"

#include <fmt/format.h>

#include <algorithm>

#include "bench/doctor/tables/compatibility.h"
#include "bench/doctor/tables/look_up.h"
#include "workloads/text.h"

namespace trainbench::doctor {
namespace {

// "onednn@../custom+A=1" is "onednn".
std::string bare_name(std::string_view backend) {
  return lower_case(backend.substr(0, backend.find_first_of("@+")));
}

Names backends_where(const MachineFacts& facts, bool on_gpu) {
  Names names;
  for (const Build& build : facts.backends) {
    if (build.name && build.gpu.value_or(false) == on_gpu) names.push_back(*build.name);
  }
  return names;
}

}  // namespace

std::vector<Problem> problems_of(const MachineFacts& facts) {
  Diagnosis diagnosis{facts};
  for (const auto judge : {judge_driver, judge_toolkit, judge_windows, judge_gpu_code,
                           judge_libraries, judge_cpu, judge_python, judge_backends}) {
    judge(diagnosis);
  }
  for (const std::string& key : facts.unknown_keys) {
    diagnosis.raise({"unknown-fact", Severity::note, key});
  }
  return diagnosis.problems;
}

std::vector<Finding> diagnose(const MachineFacts& facts) {
  std::vector<Finding> findings;
  for (const Problem& problem : problems_of(with_lookups(facts))) {
    const Cause& known = cause(problem.id);
    Values values = problem.values;
    if (facts.os == "windows") values["on_windows"] = "";
    if (facts.os == "macos") values["on_macos"] = "";
    findings.push_back({problem.id, problem.severity, problem.found + " " + known.why,
                        fill_first(known.fixes, values), problem.backends});
  }
  std::ranges::stable_sort(findings, {}, &Finding::severity);
  return findings;
}

void Diagnosis::raise(const Problem& problem) {
  for (Problem& earlier : problems) {
    if (earlier.id != problem.id || earlier.found != problem.found ||
        earlier.subject != problem.subject)
      continue;
    earlier.severity = std::min(earlier.severity, problem.severity);
    for (const std::string& name : problem.backends) {
      if (std::ranges::count(earlier.backends, name) == 0) earlier.backends.push_back(name);
    }
    return;
  }
  problems.push_back(problem);
}

bool Diagnosis::raised(const Names& ids) const {
  return std::ranges::find_first_of(problems, ids, {}, &Problem::id) != problems.end();
}

std::vector<const Build*> builds(const MachineFacts& facts) {
  std::vector<const Build*> all{&facts.binary};
  for (const Build& build : facts.backends) all.push_back(&build);
  return all;
}

Names names_of(const Build& build) { return build.name ? Names{*build.name} : Names{}; }

Names cpu_backends(const MachineFacts& facts) { return backends_where(facts, false); }

Names gpu_backends(const MachineFacts& facts) {
  const Names names = backends_where(facts, true);
  return names.empty() ? Names{"cuda", "cuda-graph"} : names;
}

std::string describe(const Gpu& gpu) {
  const std::string name = gpu.name.value_or("a GPU");
  return gpu.capability ? fmt::format("{} (capability {})", name, gpu.capability->text) : name;
}

std::optional<std::string> variable(const MachineFacts& facts, const std::string& name) {
  const auto found = facts.env.find(name);
  if (found == facts.env.end()) return std::nullopt;
  return found->second;
}

bool uses_toolkit(const MachineFacts& facts) {
  return facts.requested || !facts.backends.empty() || facts.binary.cuda ||
         std::ranges::all_of(facts.pythons,
                             [](const Python& python) { return python.frameworks.empty(); });
}

std::optional<Version> wanted_cuda(const MachineFacts& facts) {
  std::optional<Version> newest;
  for (const Build* build : builds(facts)) {
    if (build->cuda && (!newest || older(*newest, *build->cuda))) newest = *build->cuda;
  }
  if (!newest && facts.toolkit.nvcc && uses_toolkit(facts)) newest = facts.toolkit.nvcc->prefix(2);
  return newest;
}

Request request_for(const MachineFacts& facts, const Names& backends) {
  if (!facts.requested) return Request::named;
  Request strongest = Request::none;
  for (const std::string_view part : split(*facts.requested, ',')) {
    const std::string asked = bare_name(part);
    // A binary without a name is the program of what was requested.
    if (backends.empty() && asked != "all") return Request::named;
    if (asked == "all") strongest = Request::group;
    for (const std::string& backend : backends) {
      if (bare_name(backend) == asked) return Request::named;
      if (asked == "eigen" && backend.starts_with("eigen-")) strongest = Request::group;
    }
  }
  return strongest;
}

Severity stopping(const MachineFacts& facts, const Names& backends) {
  return request_for(facts, backends) == Request::none ? Severity::warning : Severity::error;
}

bool lacks_gpu(const MachineFacts& facts) {
  const Driver& driver = facts.driver;
  if (!gpus(facts).empty()) return false;
  // A container sees the bus of its host, whether or not it was given a GPU.
  if (driver.pci_devices.value_or(0) > 0 && !facts.container.value_or(false)) return false;
  return driver.library.absent || driver.error == 100 || driver.error == 35 ||
         (driver.cuda && driver.cuda->part(0) == 0);
}

Severity stopping_gpu(const MachineFacts& facts) {
  const Request request = request_for(facts, gpu_backends(facts));
  const bool wanted = request == Request::named || (request == Request::group && !lacks_gpu(facts));
  return wanted ? Severity::error : Severity::warning;
}

Severity stopping_other(const MachineFacts& facts) {
  return facts.requested ? Severity::warning : Severity::error;
}

}  // namespace trainbench::doctor
