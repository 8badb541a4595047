#include "bench/doctor/views/summary.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "bench/doctor/rules/rules.h"
#include "bench/doctor/tables/compatibility.h"
#include "bench/doctor/tables/look_up.h"
#include "reports/run/names.h"
#include "workloads/text.h"

namespace trainbench::doctor {
namespace {

struct SummaryRow {
  std::string component;
  std::string found;  // a row with nothing found or needed is left out
  std::string needed;
  bool judged = false;  // whether the facts let some rule find fault with it
  const Build* build = nullptr;
  std::string subject;  // of a framework
};

std::string shown(const std::string& text) { return text; }
std::string shown(const Version& version) { return version.text; }
std::string shown(std::int64_t number) { return std::to_string(number); }
std::string shown(double number) { return fmt::format("{:g}", number); }
std::string shown(const Names& names) { return fmt::to_string(fmt::join(names, " ")); }

template <class T>
std::string phrase(const std::optional<T>& fact, const char* before = "", const char* after = "") {
  return fact ? before + shown(*fact) + after : "";
}

std::string listed(Names parts) {
  std::erase(parts, "");
  return fmt::to_string(fmt::join(parts, ", "));
}

// Of a CPU's hundred features, those that decide between builds.
Names vector_features(const Fact<Names>& features) {
  Names kept;
  for (const char* name : {"avx", "avx2", "fma", "avx512f", "asimd", "sve"}) {
    if (features && std::ranges::count(*features, name) > 0) kept.emplace_back(name);
  }
  return kept;
}

std::string gpu_names(const MachineFacts& facts) {
  std::map<std::string, int> counts;
  for (const Gpu& gpu : gpus(facts)) ++counts[describe(gpu)];
  Names parts;
  for (const auto& [name, count] : counts) {
    parts.push_back(count > 1 ? fmt::format("{} x {}", count, name) : name);
  }
  return parts.empty() && (facts.gpus || facts.gpus.absent) ? "none" : listed(parts);
}

template <class T>
bool any_framework(const MachineFacts& facts, Fact<T> Framework::* fact) {
  return std::ranges::any_of(facts.pythons, [&](const Python& python) {
    return std::ranges::any_of(python.frameworks,
                               [&](const Framework& one) { return (one.*fact).has_value(); });
  });
}

bool knows_capabilities(const MachineFacts& facts) {
  return !gpus(facts).empty() && std::ranges::all_of(gpus(facts), [](const Gpu& gpu) {
    return gpu.capability.has_value();
  });
}

bool judges_toolkit(const MachineFacts& facts) {
  const Toolkit& toolkit = facts.toolkit;
  return knows_capabilities(facts) && std::ranges::all_of(gpus(facts), [&](const Gpu& gpu) {
           return toolkit.gpu_code ||
                  (toolkit.nvcc && targeting(*toolkit.nvcc, *gpu.capability) != Targeting::unknown);
         });
}

SummaryRow driver_summary(const MachineFacts& facts) {
  const Driver& driver = facts.driver;
  if (driver.library.absent) return {"driver", "none"};
  const bool module_shows = phrase(driver.kernel_module) != phrase(driver.version);
  const auto cuda = wanted_cuda(facts);
  const auto lowest = cuda ? lowest_driver(*cuda, os_of(facts)) : std::nullopt;
  return {"driver",
          listed({phrase(driver.version), phrase(driver.cuda, "CUDA "),
                  module_shows ? phrase(driver.kernel_module, "module ") : "",
                  driver.error == 0 ? "" : phrase(driver.error, "error "),
                  driver.version || driver.cuda ? "" : phrase(driver.library)}),
          phrase(lowest, "", " or later"),
          driver.error == 0 || ((driver.version || driver.cuda) &&
                                (lowest || any_framework(facts, &Framework::cuda)))};
}

std::string library_summary(const GpuLibrary& library) {
  if (library.version.absent) return "none";
  return listed({phrase(library.version), phrase(library.cuda, "for CUDA ")});
}

std::string openmp_summary(const MachineFacts& facts) {
  Names files;
  const auto add = [&](const Fact<Names>& runtimes) {
    for (const std::string& path : runtimes.value_or(Names())) {
      const std::string file = path.substr(path.find_last_of("/\\") + 1);
      if (std::ranges::count(files, file) == 0) files.push_back(file);
    }
  };
  add(facts.openmp_runtimes);
  for (const Build* build : builds(facts)) add(build->openmp_runtimes);
  return listed(files);
}

SummaryRow build_summary(const MachineFacts& facts, const Build& build) {
  Names parts;
  for (const LoadedLibrary& library : build.libraries) {
    if (library.version && !library.version->empty()) {
      parts.push_back(phrase(library.name, "", " ") + *library.version);
    }
  }
  if (parts.empty()) parts = {phrase(build.cuda, "CUDA "), phrase(build.cudnn, "cuDNN ")};
  std::string found = listed(parts);
  if (found.empty()) found = phrase(build.reason);
  if (found.empty() && (build.name || build.cpu_features)) found = "-";
  return {build.name.value_or("binary"), found, shown(vector_features(build.cpu_features)),
          build.cpu_features && facts.cpu.features, &build};
}

std::string visual_studios_summary(const MachineFacts& facts) {
  const auto described = [](const VisualStudio& studio) {
    return listed({phrase(studio.version), phrase(studio.edition), phrase(studio.cuda, "CUDA ")});
  };
  std::string text = described(facts.visual_studio);
  for (const VisualStudio& studio : facts.other_visual_studios) text += "; " + described(studio);
  return text;
}

// Where each of the three that matter most is loaded from.
std::string path_summary(const MachineFacts& facts) {
  Names files;
  for (const PathLibrary& library : facts.path_libraries) {
    for (const char* name : {"cudart64_", "cublas64_", "cudnn64_"}) {
      if (contains(lower_case(phrase(library.path)), name)) files.push_back(*library.path);
    }
  }
  return files.empty() && !facts.path_libraries.empty() ? "of NVIDIA" : listed(files);
}

std::vector<SummaryRow> gpu_stack_rows(const MachineFacts& facts) {
  Names ranges;
  Names capabilities;
  for (const Gpu& gpu : gpus(facts)) {
    const std::string code = gpu.capability ? "sm_" + architecture(*gpu.capability) : "";
    if (code.empty() || std::ranges::count(capabilities, code) > 0) continue;
    capabilities.push_back(code);
    ranges.push_back(toolkit_range(*gpu.capability).value_or(""));
  }
  const Build* gpu_build = &facts.binary;
  for (const Build& build : facts.backends) {
    if (build.cuda) gpu_build = &build;
  }
  const VisualStudio& studio = facts.visual_studio;
  const Compiler& compiler = facts.host_compiler;
  const auto cublas_cuda = cuda_for_cublas(facts);
  return {
      driver_summary(facts),
      {"GPU", gpu_names(facts), "",
       judges_toolkit(facts) ||
           (knows_capabilities(facts) &&
            (gpu_build->cuda_code || any_framework(facts, &Framework::cuda_code)))},
      {"toolkit", facts.toolkit.nvcc.absent ? "none" : phrase(facts.toolkit.nvcc, "nvcc "),
       listed(ranges), judges_toolkit(facts)},
      {"host compiler", phrase(compiler.name) + phrase(compiler.version, " "),
       phrase(newest_host_compiler(facts), "up to "),
       compiler.version && newest_host_compiler(facts)},
      {"CUDA_PATH", facts.os == "windows" ? phrase(variable(facts, "CUDA_PATH")) : "", "",
       facts.toolkit.in_cuda_path.has_value()},
      {"Visual Studio", visual_studios_summary(facts), "",
       studio.build_customizations && (studio.cuda || facts.toolkit.nvcc)},
      {"DLLs on PATH", path_summary(facts), "one release of each", true},
      {"GPU code", phrase(gpu_build->cuda_code), listed(capabilities), knows_capabilities(facts)},
      {"cuBLAS", library_summary(facts.cublas),
       cublas_cuda ? cublas_cuda->prefix(1).text + ".x" : "", facts.cublas.version && cublas_cuda},
      {"cuDNN", library_summary(facts.cudnn),
       gpu_build->cudnn ? gpu_build->cudnn->prefix(2).text + " or a later minor" : "",
       facts.cudnn.version && gpu_build->cudnn},
      {"NCCL", library_summary(facts.nccl), "", facts.nccl.cuda && driver_cuda(facts)},
      {"shared memory",
       facts.shm_bytes && gpus(facts).size() > 1 ? fmt::format("{} MiB", *facts.shm_bytes >> 20)
                                                 : "",
       "1024 MiB", true}};
}

void add_python_rows(const MachineFacts& facts, const Python& python,
                     std::vector<SummaryRow>& rows) {
  rows.push_back(
      {"Python", listed({phrase(python.version), phrase(python.path),
                         python.version && python.frameworks.empty() ? "no framework" : ""})});
  const Framework* torch = framework_in(python, "torch");
  for (const Framework& framework : python.frameworks) {
    const bool extends_torch =
        torch && &framework != torch && phrase(framework.name).starts_with("torch");
    const bool fits_machine =
        framework.cuda && framework.cuda_code && knows_capabilities(facts) && driver_cuda(facts);
    const bool paired = extends_torch && torch->version && !torch->error && paired_torch(framework);
    const std::string found =
        listed({phrase(framework.version),
                framework.cuda.absent ? "CPU only" : phrase(framework.cuda, "CUDA "),
                phrase(framework.loaded_cudnn ? framework.loaded_cudnn : framework.cudnn, "cuDNN "),
                phrase(framework.cuda_code)});
    rows.push_back({"  " + phrase(framework.name), found.empty() ? "-" : found,
                    paired ? phrase(paired_torch(framework), "torch ") : "",
                    framework.imported == true || fits_machine || paired, nullptr,
                    subject_of(python, framework)});
  }
}

std::vector<SummaryRow> summary_rows(const MachineFacts& facts) {
  const CpuFacts& cpu = facts.cpu;
  Names variables;
  for (const auto& entry : facts.env) variables.push_back(entry.first);
  std::vector<SummaryRow> rows{
      {"system", listed({facts.os == "wsl" || !facts.os_release ? phrase(facts.os) : "",
                         facts.container == true ? "container" : "", phrase(facts.os_release)})},
      {"CPU",
       listed({phrase(cpu.model), shown(vector_features(cpu.features)), phrase(cpu.governor)}), "",
       cpu.features &&
           std::ranges::any_of(builds(facts),
                               [](const Build* build) { return build->cpu_features.has_value(); })},
      {"threads",
       listed({phrase(facts.threads), phrase(cpu.cores, "affinity "), phrase(cpu.quota, "quota "),
               phrase(cpu.load, "load ")}),
       phrase(allowed_threads(cpu), "up to "), facts.threads && allowed_threads(cpu)},
      {"environment", listed(variables), "", true},
      {"OpenMP", openmp_summary(facts), "one in a process", true},
      {"MPI", listed({phrase(facts.mpi.library), phrase(facts.mpi.launcher, "launcher ")}),
       "both from one MPI", facts.mpi.library && facts.mpi.launcher}};
  for (const SummaryRow& row : gpu_stack_rows(facts)) rows.push_back(row);
  for (const Python& python : facts.pythons) add_python_rows(facts, python, rows);
  for (const Build* build : builds(facts)) rows.push_back(build_summary(facts, *build));
  return rows;
}

bool concerns(const Problem& problem, const SummaryRow& row) {
  const std::string& component = cause(problem.id).component;
  if (!row.subject.empty()) return problem.subject == row.subject;
  // A framework's problem is also one of the driver that is too old, or the GPU that it lacks.
  if (!problem.subject.empty()) {
    return (component == "driver" && row.component == "driver") ||
           (component == "GPU code" && row.component == "GPU");
  }
  if (!row.build) return component == row.component;
  return component == "build" &&
         (problem.backends.empty() ? !row.build->name
                                   : std::ranges::count(problem.backends, row.component) > 0);
}

// The gravest problem of the row; failing that, what its proof gave.
std::string verdict(const SummaryRow& row, const std::vector<Problem>& problems) {
  std::optional<Severity> gravest;
  for (const Problem& problem : problems) {
    if (concerns(problem, row))
      gravest = std::min(gravest.value_or(Severity::note), problem.severity);
  }
  std::string status = row.build ? row.build->status.value_or("") : "";
  if (gravest && (gravest != Severity::note || status.empty()))
    return std::string(name_of(*gravest));
  if (status == "ok") return "ok, ran";
  if (!status.empty()) return status;
  if (row.found.empty()) return "";
  // These two only say where the rest is.
  if (row.found == "none" || row.component == "system" || row.component == "Python") return "-";
  return row.judged ? "ok" : "not judged";
}

// Broken at spaces; a longer word, such as a path, stays whole.
Names cell_lines(const std::string& text, std::size_t width) {
  Names lines{""};
  for (const std::string_view word : split(text, ' ')) {
    if (!lines.back().empty() && lines.back().size() + 1 + word.size() > width)
      lines.emplace_back();
    lines.back() += (lines.back().empty() ? "" : " ") + std::string(word);
  }
  return lines;
}

std::string row_text(const SummaryRow& row, const std::string& judged) {
  Names found = cell_lines(row.found, 49);
  Names needed = cell_lines(row.needed, 23);
  const std::size_t count = std::max(found.size(), needed.size());
  found.resize(count);
  needed.resize(count);
  std::string text;
  for (std::size_t at = 0; at < count; ++at) {
    const std::string line = fmt::format("{:<15} {:<49} {:<23} {}", at == 0 ? row.component : "",
                                         found[at], needed[at], at == 0 ? judged : "");
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

}  // namespace

std::string summary_table(const MachineFacts& given) {
  const MachineFacts facts = with_lookups(given);
  const std::vector<Problem> problems = problems_of(facts);
  std::string table = row_text({"component", "found", "needed"}, "verdict");
  for (const SummaryRow& row : summary_rows(facts)) {
    if (const std::string judged = verdict(row, problems); !judged.empty())
      table += row_text(row, judged);
  }
  return table;
}

}  // namespace trainbench::doctor
