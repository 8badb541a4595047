#include "bench/backends/selected_backend.h"

#include <algorithm>

#include "bench/backends/backend_spec.h"
#include "bench/backends/python_place.h"
#include "system/host.h"
#include "system/platform.h"
#include "workloads/input_error.h"
#include "workloads/text.h"

namespace trainbench {
namespace {

// Whether the place is that of a library which the back end loads, and not of another build.
bool names_library(const ManifestEntry& entry, const std::string& place) {
  if (place.empty() || !entry.members.contains("place_variable")) return false;
  try {
    // An environment is meant for its library, also if this project's wheel is installed there.
    return contains(worker_folder_of(place).generic_string(), "/site-packages/");
  } catch (const std::exception&) {
    return true;
  }
}

void use_library(SelectedBackend& backend, const std::string& place) {
  backend.entry.environment[backend.entry.members.value("place_variable", "")] =
      std::filesystem::absolute(with_home_folder(place)).lexically_normal().string();
}

SelectedBackend select_entry(const ManifestEntry& entry, const BackendSpec& spec, bool named) {
  SelectedBackend backend{.label = (named ? spec.name : entry.name) + spec.suffix,
                          .named = named,
                          .entry = entry,
                          .program = {entry.worker.string()},
                          .variables = spec.variables,
                          .unset = spec.unset};
  if (entry.is_python()) use_python(backend, spec.place);
  if (names_library(entry, spec.place)) use_library(backend, spec.place);
  return backend;
}

std::vector<SelectedBackend> expand_spec(const BackendSpec& spec, const Manifest& own,
                                         const Cpu& cpu) {
  const std::string name = lower_case(spec.name);
  const auto own_entry = std::ranges::find(own, name, &ManifestEntry::name);
  // A framework's place is a Python environment, in which this build's worker runs.
  const bool is_own =
      spec.place.empty() ||
      (own_entry != own.end() && (own_entry->is_python() || names_library(*own_entry, spec.place)));
  const Manifest manifest =
      is_own ? own : read_manifest(worker_folder_of(with_home_folder(spec.place)));
  std::vector<SelectedBackend> backends;
  for (const ManifestEntry& entry : manifest) {
    if (entry.is_probe()) continue;
    const bool differs = entry.differs_with.empty() ||
                         cpu.lacks(entry.differs_with).size() < entry.differs_with.size();
    if (entry.name == name || (entry.in_group(name) && differs)) {
      backends.push_back(select_entry(entry, spec, entry.name == name));
    }
  }
  if (backends.empty()) {
    throw InputError(unknown_name("back end", spec.name, backend_names(manifest)));
  }
  return backends;
}

}  // namespace

std::vector<std::string> backend_names(const Manifest& manifest) {
  std::vector<std::string> names;
  for (const ManifestEntry& entry : manifest) {
    if (entry.is_probe()) continue;
    for (const std::string& group : entry.groups) {
      if (std::ranges::count(names, group) == 0) names.push_back(group);
    }
    names.push_back(entry.name);
  }
  return names;
}

std::vector<SelectedBackend> select_backends(const std::vector<std::string>& lists,
                                             const Cpu& cpu) {
  const Manifest own = read_manifest();
  std::vector<SelectedBackend> chosen;
  for (const std::string& list : lists) {
    for (const BackendSpec& spec : parse_backend_specs(list, backend_names(own))) {
      for (SelectedBackend& backend : expand_spec(spec, own, cpu)) {
        const auto earlier = std::ranges::find(chosen, backend.label, &SelectedBackend::label);
        if (earlier == chosen.end()) {
          chosen.push_back(std::move(backend));
        } else if (backend.named) {
          earlier->named = true;
        }
      }
    }
  }
  return chosen;
}

SelectedBackend probe_backend(const std::string& name) {
  const Manifest manifest = read_manifest();
  const auto entry = std::ranges::find(manifest, name, &ManifestEntry::name);
  if (entry == manifest.end()) throw InputError("the manifest has no " + name);
  return select_entry(*entry, {}, false);
}

std::string why_not_spread(const SelectedBackend& backend) {
  if (backend.entry.is_python()) return "a framework runs on one rank only";
  if (backend.entry.members.contains("mpiexec")) return "";
  return std::string("built without MPI; install ") +
         (platform.name == "windows" ? "MS-MPI" : "Open MPI or MPICH") +
         " with its headers, and build again";
}

Mpi mpi_of(const SelectedBackend& backend) {
  // A framework, or a back end that was not built, has no MPI of its own and takes this build's.
  const bool has_own = backend.entry.members.contains("mpiexec");
  const Json members = (has_own ? backend : probe_backend("peak-fma")).entry.members;
  const std::filesystem::path mpiexec = members.value("mpiexec", "mpiexec");
  std::error_code unreadable;
  return {members.value("mpi_family", ""),
          (exists(mpiexec, unreadable) ? mpiexec : mpiexec.filename()).string()};
}

}  // namespace trainbench
