#include "bench/backends/manifest.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>

#include "system/files.h"
#include "workloads/input_error.h"

namespace trainbench {
namespace {

constexpr const char* workers_subfolder = "libexec/trainbench";

ManifestEntry manifest_entry(const Json& members, const std::filesystem::path& folder) {
  const auto list = [&](const char* name) {
    return members.value(name, std::vector<std::string>());
  };
  ManifestEntry entry{.name = members.at("name").get<std::string>(),
                      .groups = list("groups"),
                      .differs_with = list("differs_with"),
                      .unavailable = members.value("unavailable", ""),
                      .cpu_features = list("cpu_features"),
                      .members = members};
  if (entry.unavailable.empty()) entry.worker = folder / members.at("worker").get<std::string>();
  for (const std::string& assignment : list("environment")) {
    const std::size_t equals = assignment.find('=');
    entry.environment[assignment.substr(0, equals)] = assignment.substr(equals + 1);
  }
  return entry;
}

}  // namespace

bool ManifestEntry::in_group(const std::string& group) const {
  return std::ranges::count(groups, group) > 0;
}

std::filesystem::path own_worker_folder() {
  return (executable_path().parent_path().parent_path() / workers_subfolder).make_preferred();
}

std::filesystem::path worker_folder_of(const std::filesystem::path& place) {
  if (exists(place / workers_subfolder)) return canonical(place / workers_subfolder);
  std::error_code no_python;
  for (const auto& python : std::filesystem::directory_iterator(place / "lib", no_python)) {
    const std::filesystem::path in_wheel = python.path() / "site-packages/trainbench/native";
    if (exists(in_wheel, no_python)) return worker_folder_of(in_wheel);
  }
  std::vector<std::string> builds;
  std::error_code no_builds;
  for (const auto& build : std::filesystem::directory_iterator(place / "build", no_builds)) {
    std::error_code no_workers;
    const std::filesystem::directory_iterator files(build.path() / workers_subfolder, no_workers);
    // A folder that was only configured holds just the manifest.
    if (std::distance(files, {}) > 1) builds.push_back(build.path().string());
  }
  if (builds.size() == 1) return worker_folder_of(builds[0]);
  if (builds.empty()) {
    throw InputError(fmt::format("'{}' is not a build or install folder: it has no {}",
                                 place.string(), workers_subfolder));
  }
  throw InputError(fmt::format("'{}' has several builds; name one of {}", place.string(),
                               fmt::join(builds, ", ")));
}

Manifest read_manifest(const std::filesystem::path& worker_folder) {
  const std::filesystem::path path = worker_folder / "manifest.json";
  try {
    std::ifstream file(path);
    if (!file) throw std::system_error(errno, std::generic_category());
    const Json json = Json::parse(file);
    Manifest manifest;
    for (const Json& members : json.at("backends")) {
      manifest.push_back(manifest_entry(members, worker_folder));
    }
    return manifest;
  } catch (const std::exception& error) {
    throw InputError(fmt::format("cannot read {}: {}", path.string(), error.what()));
  }
}

}  // namespace trainbench
