#include <algorithm>
#include <array>
#include <fstream>
#include <optional>

#include "bench/doctor/probe/probe.h"
#include "system/platform.h"

namespace trainbench::doctor {
namespace {

using Files = std::vector<std::string>;

// The file that a worker loads, if one does; else the newest major that the loader finds.
std::optional<ProbedLibrary> load(const Files& linked, const std::string& stem,
                                  const std::vector<int>& majors) {
  Files names;
  for (const std::string& file : linked) {
    const std::string name = std::filesystem::path(file).filename().string();
    const bool is_it =
        stem == "mpi" ? name.starts_with("libmpi") || name == "msmpi.dll"
                      : name.starts_with("lib" + stem + ".so") || name.starts_with(stem + "64_");
    if (is_it) names.push_back(file);
  }
  for (const int major : majors) names.push_back(nvidia_library(stem, major));
  for (const std::string& name : names) {
    if (ProbedLibrary library(name); library) return library;
  }
  return std::nullopt;
}

std::string dotted(int major, int minor, int patch) {
  return std::to_string(major) + "." + std::to_string(minor) + "." + std::to_string(patch);
}

nlohmann::json query_cublas(const ProbedLibrary& cublas) {
  std::array<int, 3> parts{};
  for (int part = 0; part < 3; ++part) cublas.call("cublasGetProperty", part, &parts[part]);
  return {{"library", cublas.path()}, {"version", dotted(parts[0], parts[1], parts[2])}};
}

// The sub-libraries that cuDNN itself has loaded, wherever it found them.
void add_sublibraries(nlohmann::json& cudnn) {
  const std::string stem = "cudnn_";
  for (const std::filesystem::path file : loaded_libraries()) {
    std::string name = file.filename().string();
    if (name.starts_with("lib")) name.erase(0, 3);
    if (!name.starts_with(stem)) continue;
    const std::string part =
        name.substr(stem.size(), std::min(name.find('.'), name.find("64_")) - stem.size());
    const ProbedLibrary library(file.string());
    cudnn["files"][part] = library.path();
    // Some export their version, a byte a part. A wheel's files carry only the major.
    const auto* packed = library.symbol<const int>("cudnn_" + part + "_version");
    if (packed == nullptr) packed = library.symbol<const int>("cudnn_" + part + "_infer_version");
    const std::string version = library.file_version();
    if (std::ranges::count(version, '.') >= 2) {
      cudnn["sublibraries"][part] = version;
    } else if (packed != nullptr && *packed >> 16 == std::strtol(version.c_str(), nullptr, 10)) {
      cudnn["sublibraries"][part] = dotted(*packed >> 16, *packed >> 8 & 255, *packed & 255);
    }
  }
}

nlohmann::json query_cudnn(const ProbedLibrary& library) {
  nlohmann::json cudnn{{"library", library.path()}};
  if (const auto version = library.symbol<std::size_t()>("cudnnGetVersion"))
    cudnn["version"] = version();
  if (const auto cuda = library.symbol<std::size_t()>("cudnnGetCudartVersion"))
    cudnn["cuda"] = cuda();
  // Version 9's names, then version 8's. Each call loads a sub-library and compares versions.
  for (const std::string part : {"Graph", "Ops", "Cnn", "Adv", "OpsInfer", "OpsTrain"}) {
    const int status = library.call("cudnn" + part + "VersionCheck");
    if (status > 0 && !cudnn.contains("error")) cudnn["error"] = status;
  }
  add_sublibraries(cudnn);
  return cudnn;
}

nlohmann::json query_nccl(const ProbedLibrary& library) {
  nlohmann::json nccl{{"library", library.path()}};
  if (int version = 0; library.call("ncclGetVersion", &version) == 0) nccl["version"] = version;
  // No call gives the CUDA of the build. Its banner does, and stands ahead of the GPU code.
  std::string head(16 << 20, '\0');
  std::ifstream(library.path(), std::ios::binary).read(head.data(), std::ssize(head));
  const std::string mark = "+cuda";
  if (const std::size_t at = head.find(mark);
      at != std::string::npos && std::strtol(&head[at + mark.size()], nullptr, 10) > 0) {
    nccl["cuda"] = head.substr(at + mark.size(), 8).c_str();
  }
  return nccl;
}

nlohmann::json query_mpi(const ProbedLibrary& library) {
  // MPICH's MPI_MAX_LIBRARY_VERSION_STRING, the larger of the two. The call needs no MPI_Init.
  std::array<char, 8192> text{};
  int length = 0;
  library.call("MPI_Get_library_version", text.data(), &length);
  const std::string version = text.data();
  return {{"library", version.substr(0, version.find_first_of(",\n"))}, {"path", library.path()}};
}

}  // namespace

void probe_libraries(nlohmann::json& facts, const Files& linked) {
  const auto add = [&](const char* key, const std::optional<ProbedLibrary>& library, auto query) {
    facts[key] = library ? query(*library) : nlohmann::json();
    publish(facts);
  };
  add("mpi", load(linked, "mpi", {}), query_mpi);
  add("cublas", load(linked, "cublas", {13, 12, 11}), query_cublas);
  add("nccl", load(linked, "nccl", {2}), query_nccl);
  add("cudnn", load(linked, "cudnn", {9, 8, 7}), query_cudnn);
}

}  // namespace trainbench::doctor
