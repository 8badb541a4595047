#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "bench/doctor/rules/rules.h"
#include "bench/doctor/tables/compatibility.h"
#include "workloads/text.h"

namespace trainbench::doctor {
namespace {

void judge_visual_studio(Diagnosis& diagnosis, VisualStudio studio, bool is_newest) {
  const MachineFacts& facts = diagnosis.facts;
  if (!studio.cuda && !studio.cuda.absent) studio.cuda = facts.toolkit.nvcc;
  const bool no_folder = studio.build_customizations.absent && (studio.version || studio.edition);
  if (!studio.cuda || !(studio.build_customizations || no_folder)) return;
  const std::string props =
      fmt::format("CUDA {}.{}.props", studio.cuda->part(0), studio.cuda->part(1));
  const bool has_props = std::ranges::any_of(
      studio.build_customizations.value_or(Names()),
      [&](const std::string& file) { return lower_case(file).ends_with(lower_case(props)); });
  if (has_props && studio.finds_toolkit.value_or(true)) return;
  std::string name = "Visual Studio";
  if (studio.version) name += " " + studio.version->text;
  if (studio.edition) name += " " + *studio.edition;
  Values values = visual_studio_values(studio);
  if (has_props) values["toolkit_not_found"] = "";
  const std::string found =
      has_props
          ? fmt::format("{} has \"{}\", but neither {} nor the registry leads it to the toolkit.",
                        name, props, values["cuda_variable"])
          : fmt::format("{} has no \"{}\" among its build customizations.", name, props);
  // Under WSL, no back end is built on the Windows side. CMake takes an older one only when told
  // to.
  const bool other_side = facts.os == "wsl";
  const Severity severity = other_side ? stopping_other(facts) : stopping_gpu(facts);
  diagnosis.raise({"vs-integration-missing", is_newest ? severity : Severity::warning, found,
                   values, other_side || !is_newest ? Names() : gpu_backends(facts)});
}

void judge_cuda_path(Diagnosis& diagnosis) {
  const Toolkit& toolkit = diagnosis.facts.toolkit;
  const std::string named = variable(diagnosis.facts, "CUDA_PATH").value_or("a folder");
  if (toolkit.in_cuda_path.absent) {
    diagnosis.raise({"cuda-path-mismatch", Severity::warning,
                     fmt::format("CUDA_PATH names {}, which does not exist.", named)});
  } else if (toolkit.in_cuda_path && toolkit.nvcc &&
             !same(*toolkit.in_cuda_path, toolkit.nvcc->prefix(2))) {
    diagnosis.raise({"cuda-path-mismatch", Severity::warning,
                     fmt::format("CUDA_PATH names CUDA {}, and the nvcc that is found is {}.",
                                 toolkit.in_cuda_path->text, toolkit.nvcc->text)});
  }
}

std::string windows_folder_of(const std::string& file) {
  return file.substr(0, file.find_last_of("\\/"));
}

// One finding for each pair of folders, since a toolkit has dozens of DLLs.
void judge_path(Diagnosis& diagnosis) {
  std::map<std::pair<std::string, std::string>, Names> hidden;
  for (const PathLibrary& library : diagnosis.facts.path_libraries) {
    if (!library.path) continue;
    for (const std::string& file : library.hides) {
      hidden[{windows_folder_of(*library.path), windows_folder_of(file)}].push_back(
          file.substr(file.find_last_of("\\/") + 1));
    }
  }
  for (const auto& [folders, names] : hidden) {
    diagnosis.raise({"dll-hidden",
                     Severity::warning,
                     fmt::format("On the PATH, {} of {} wins over another release in {}.",
                                 fmt::join(names, ", "), folders.first, folders.second),
                     {{"winner", folders.first}, {"loser", folders.second}}});
  }
}

}  // namespace

void judge_windows(Diagnosis& diagnosis) {
  const MachineFacts& facts = diagnosis.facts;
  judge_visual_studio(diagnosis, facts.visual_studio, /*is_newest=*/true);
  for (const VisualStudio& studio : facts.other_visual_studios) {
    judge_visual_studio(diagnosis, studio, /*is_newest=*/false);
  }
  judge_cuda_path(diagnosis);
  judge_path(diagnosis);
  if (facts.os == "windows" && facts.nccl.version.absent) {
    diagnosis.raise({"nccl-not-on-windows", Severity::note, "NCCL does not exist for Windows."});
  }
}

}  // namespace trainbench::doctor
