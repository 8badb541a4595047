#include <sstream>

#include "bench/doctor/explain/log.h"
#include "bench/doctor/live/probes.h"
#include "system/files.h"
#include "system/host.h"
#include "workloads/text.h"

namespace trainbench::doctor {
namespace {

std::string setting(const Prober& prober, const std::string& name,
                    const std::string& otherwise = "") {
  const auto found = prober.environment.find(name);
  return found == prober.environment.end() || found->second.empty() ? otherwise : found->second;
}

// In the order of CMake's search.
std::optional<std::string> find_nvcc(const Prober& prober, const std::string& built_with) {
  Names candidates{built_with, setting(prober, "CUDACXX"), "nvcc"};
  for (const std::string& root : Names{setting(prober, "CUDA_HOME"), setting(prober, "CUDA_PATH"),
                                       "/usr/local/cuda", "/opt/cuda"}) {
    if (!root.empty()) candidates.push_back(root + "/bin/nvcc");
  }
  for (const std::string& path : candidates) {
    if (auto found = find_program(path, prober.environment))
      return found->make_preferred().string();
  }
  return std::nullopt;
}

// The header that refuses a compiler states its limits, in the words that a failed build shows.
std::map<std::string, Version> header_limits(const std::string& nvcc) {
  const auto root = std::filesystem::canonical(nvcc).parent_path().parent_path();
  const Log header(read_text(root / "include/crt/host_config.h") +
                   read_text(root / "targets" / (this_host().architecture + "-linux") /
                             "include/crt/host_config.h"));
  const auto& clues = cause("host-compiler-unsupported").clues;
  std::map<std::string, Version> limits;
  if (const auto gcc = header.version_after(clues.at("newest_gcc"))) limits["gcc"] = *gcc;
  if (const auto below = header.version_after(clues.at("clang_below"))) {
    limits["clang"] = make_version({below->part(0) - 1});
  }
  return limits;
}

Compiler identify_compiler(const Prober& prober, const std::string& program) {
  const Log macros(
      prober.ask("host compiler", {program, "-dM", "-E", "-x", "c++", "/dev/null"}).value_or(""));
  const auto version_of = [&](const std::string& major,
                              const std::string& minor) -> std::optional<Version> {
    const auto first = macros.version_after({"#define " + major + " "});
    const auto second = macros.version_after({"#define " + minor + " "});
    if (!first || !second) return std::nullopt;
    return make_version({first->part(0), second->part(0)});
  };
  if (const auto clang = version_of("__clang_major__", "__clang_minor__")) return {"clang", *clang};
  if (const auto gcc = version_of("__GNUC__", "__GNUC_MINOR__")) return {"gcc", *gcc};
  return {};
}

}  // namespace

void Prober::toolkit(const std::string& built_with, const Compiler& built_host) const {
  const auto nvcc = find_nvcc(*this, built_with);
  facts.toolkit.nvcc.absent = !nvcc;
  if (!nvcc) return;
  facts.toolkit.path = *nvcc;
  const auto version =
      Log(ask("nvcc", {*nvcc, "--version"}).value_or("")).version_after({", V", "release "});
  if (!version) return;
  facts.toolkit.nvcc = *version;
  // The option came with 11.1.
  if (!older(*version, make_version({11, 1}))) {
    std::istringstream words(ask("nvcc", {*nvcc, "--list-gpu-code"}).value_or(""));
    Names known;
    for (std::string word; words >> word;) {
      if (word.starts_with("sm_") && parse_gpu_code(word)) known.push_back(word);
    }
    if (!known.empty()) facts.toolkit.gpu_code = known;
  }
  facts.toolkit.newest_compilers = header_limits(*nvcc);
  if (built_host.name && std::filesystem::path(*nvcc) == built_with) {
    facts.host_compiler = built_host;
  } else if (facts.os != "windows") {  // where it is Visual Studio's
    facts.host_compiler = identify_compiler(
        *this, setting(*this, "CUDAHOSTCXX", setting(*this, "NVCC_CCBIN", "g++")));
  }
}

}  // namespace trainbench::doctor
