#include "bench/doctor/live/backend_facts.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iostream>

#include "bench/doctor/facts/plain_text.h"
#include "bench/measure/measurement.h"
#include "reports/run/names.h"
#include "reports/words.h"
#include "workloads/text.h"

namespace trainbench::doctor {
namespace {

bool is_openmp_runtime(const std::filesystem::path& file) {
  const std::string name = lower_case(file.filename().string());
  // Wheels add a hash after a hyphen. libomptarget is no runtime of its own.
  const std::string stem = name.substr(0, name.find_first_of(".-"));
  return stem == "libgomp" || stem == "libomp" || stem == "libomp5" || stem == "libiomp5" ||
         stem == "libiomp5md" || stem == "vcomp140";
}

void record_outcome(Build& build, Status status, const std::string& reason) {
  build.status = std::string(name_of(status));
  if (!reason.empty()) build.reason = plain_text(reason);
}

}  // namespace

bool needs_gpu(const SelectedBackend& backend) {
  return contains(backend.entry.name, "cuda") || backend.is_gpu();
}

Build build_facts(const SelectedBackend& backend) {
  const Json& members = backend.entry.members;
  Build build{.name = backend.label, .gpu = needs_gpu(backend)};
  build.cuda = parse_version(members.value("cuda", ""));
  build.cudnn = parse_version(members.value("cudnn", ""));
  if (members.contains("cuda_code")) build.cuda_code = members["cuda_code"].get<Names>();
  if (members.contains("cpu_features")) build.cpu_features = backend.entry.cpu_features;
  // Only Eigen fixes its instruction set when it is compiled.
  build.dispatches = !backend.entry.name.starts_with("eigen");
  for (const LibraryRecord& library : backend.record.libraries) {
    LoadedLibrary& loaded =
        build.libraries.emplace_back(LoadedLibrary{library.name, library.version});
    if (!library.path.empty()) loaded.path = library.path;
  }
  if (backend.status == Status::ok) {
    build.openmp_runtimes = backend.record.loaded_files;
    std::erase_if(*build.openmp_runtimes, std::not_fn(is_openmp_runtime));
  } else {
    record_outcome(build, backend.status, backend.reason);
  }
  return build;
}

Compiler host_compiler_of(const SelectedBackend& backend) {
  const Json host = backend.entry.members.value("host_compiler", Json::object());
  Compiler compiler;
  if (host.contains("name")) compiler.name = host.value("name", "");
  compiler.version = parse_version(host.value("version", ""));
  return compiler;
}

std::string request_of(const std::vector<SelectedBackend>& backends) {
  Names names;
  for (const SelectedBackend& backend : backends) {
    const std::string name = backend.named ? backend.label : "all";
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return fmt::to_string(fmt::join(names, ","));
}

void prove(const std::vector<SelectedBackend>& backends, const Cpu& cpu, Settings settings,
           std::vector<Build>& builds) {
  // Every back end has PPO, and only a convolution reaches cuDNN.
  const std::vector<SelectedCase> cases{{parse_case("ppo:obs=8,act=2,hidden=32,batch=16")},
                                        {parse_case("conv:n=2,c=8,h=8,w=8,k=8,r=3,s=3")}};
  settings.threads = {std::min(std::ranges::max(settings.threads), cpu.usable_cores())};
  VerifySchedule schedule;
  Run run;
  const auto report = [&](const Finding& finding) {
    std::cerr << findings_text({finding});
    run.findings.push_back(finding);
  };
  measure(cases, {.cpu = cpu, .settings = settings, .backends = backends, .report = report},
          schedule, run);
  // A back end may lack a workload: one that ran outweighs one that was skipped.
  const auto weight = [](const Result* row) {
    return row->status == Status::skipped ? -1 : static_cast<int>(row->status);
  };
  for (Build& build : builds) {
    const Result* gravest = nullptr;
    for (const Result& row : run.results) {
      if (row.backend == build.name && (!gravest || weight(&row) > weight(gravest))) gravest = &row;
    }
    if (!gravest || build.status) continue;
    const auto kept = std::ranges::find(run.findings, "jobs-kept", &Finding::id);
    const bool has_logs = kept != run.findings.end() && !gravest->reproduce.empty();
    record_outcome(build, gravest->status,
                   gravest->reason + (has_logs ? "; " + kept->message : ""));
  }
}

}  // namespace trainbench::doctor
