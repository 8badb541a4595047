#include "bench/doctor/live/windows_facts.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "bench/doctor/live/folders.h"
#include "bench/doctor/tables/look_up.h"
#include "bench/doctor/tables/tables.h"
#include "system/files.h"
#include "system/registry.h"
#include "workloads/text.h"

namespace trainbench::doctor {
namespace {

const std::string toolkits_key = R"(SOFTWARE\NVIDIA Corporation\GPU Computing Toolkit\CUDA)";

// Windows as this process sees it: from within, or from WSL with only the drive C:.
class WindowsView {
 public:
  WindowsView(Environment variables, std::filesystem::path drive)
      : variables_(std::move(variables)), drive_(std::move(drive)) {}

  std::string variable(const std::string& name, const std::string& otherwise = "") const {
    const auto found = variables_.find(name);
    return found == variables_.end() ? otherwise : found->second;
  }

  std::filesystem::path file(const std::string& path) const {
    if (drive_.empty()) return path;
    return path.starts_with("C:\\") ? drive_ / replace_all(path.substr(3), "\\", "/") : "";
  }

  // A member of a JSON file, by its pointer; empty if either is missing or is something else.
  std::string text_in(const std::string& path, const std::string& pointer) const {
    const auto json = nlohmann::json::parse(read_text(file(path)), nullptr, false);
    const nlohmann::json::json_pointer member(pointer);
    return json.contains(member) && json[member].is_string() ? json[member].get<std::string>() : "";
  }

  // From 11.1 on a toolkit says which it is. Its usual folder is named v12.4.
  std::optional<Version> toolkit_in(std::string folder) const {
    folder.erase(folder.find_last_not_of("\\/") + 1);
    if (folder.empty() || !is_there(file(folder))) return std::nullopt;
    auto version = parse_version(text_in(folder + "\\version.json", "/cuda/version"));
    if (!version) version = parse_version(folder.substr(folder.find_last_of("\\/") + 1));
    return version ? std::optional(version->prefix(2)) : std::nullopt;
  }

 private:
  Environment variables_;
  std::filesystem::path drive_;
};

struct WindowsToolkit {
  Version version;
  std::string folder;
};

// Where MSBuild's files for a toolkit look for it.
Names registered_folders(const WindowsView& windows, const Version& cuda) {
  return {windows.variable("CUDA_PATH_V" + replace_all(cuda.text, ".", "_")),
          registry_text(toolkits_key + "\\v" + cuda.text, "InstallDir").value_or("")};
}

// The oldest first.
std::vector<WindowsToolkit> find_toolkits(const WindowsView& windows) {
  Names folders{windows.variable("CUDA_PATH")};
  for (const std::string& key : registry_subkeys(toolkits_key)) {
    folders.push_back(registry_text(toolkits_key + '\\' + key, "InstallDir").value_or(""));
  }
  for (const std::string& name : entries_of(windows.file(tables().windows_toolkits))) {
    folders.push_back(tables().windows_toolkits + '\\' + name);
  }
  std::vector<WindowsToolkit> toolkits;
  for (const std::string& folder : folders) {
    if (const auto version = windows.toolkit_in(folder)) toolkits.push_back({*version, folder});
  }
  std::ranges::stable_sort(toolkits, {}, [](const WindowsToolkit& it) { return it.version.parts; });
  return toolkits;
}

struct Instance {
  Version version;
  std::string edition;
  std::string folder;
};

// The newest first. The installer keeps a record of each; one from before it is in its usual
// folder.
std::vector<Instance> find_instances(const WindowsView& windows) {
  const std::string usual_cache =
      windows.variable("PROGRAMDATA", "C:\\ProgramData") + R"(\Microsoft\VisualStudio\Packages)";
  const std::string records =
      registry_text(R"(SOFTWARE\Microsoft\VisualStudio\Setup)", "CachePath").value_or(usual_cache) +
      "\\_Instances\\";
  std::vector<Instance> instances;
  const auto add = [&](const Instance& instance) {
    if (is_there(windows.file(instance.folder)) &&
        std::ranges::count(instances, instance.folder, &Instance::folder) == 0) {
      instances.push_back(instance);
    }
  };
  for (const std::string& id : entries_of(windows.file(records))) {
    const std::string record = records + id + "\\state.json";
    const auto version = parse_version(windows.text_in(record, "/installationVersion"));
    // "Microsoft.VisualStudio.Product.Community"
    const std::string product = windows.text_in(record, "/product/id");
    if (!version) continue;
    add({version->prefix(2), product.substr(product.rfind('.') + 1),
         windows.text_in(record, "/installationPath")});
  }
  for (const VisualStudioRow& row : tables().visual_studio) {
    for (const std::string edition : {"Enterprise", "Professional", "Community", "BuildTools"}) {
      const std::string folder = fill_first({row.folder}, {{"edition", edition}});
      add({row.version, contains(folder, edition) ? edition : "", folder});
    }
  }
  std::ranges::stable_sort(instances, std::greater(),
                           [](const Instance& it) { return it.version.parts; });
  return instances;
}

std::string customizations_of(const Instance& instance) {
  for (const VisualStudioRow& row : tables().visual_studio) {
    if (row.version.part(0) == instance.version.part(0))
      return instance.folder + '\\' + row.customizations;
  }
  return fmt::format(R"({}\MSBuild\Microsoft\VC\v{}0\BuildCustomizations)", instance.folder,
                     instance.version.part(0));
}

VisualStudio describe_instance(const WindowsView& windows, const Instance& instance,
                               const std::vector<WindowsToolkit>& toolkits) {
  const std::string folder = customizations_of(instance);
  VisualStudio studio{.version = instance.version,
                      .customizations_folder = folder,
                      .build_customizations = entries_of(windows.file(folder))};
  if (!instance.edition.empty()) studio.edition = instance.edition;
  // CMake builds with the newest toolkit that is integrated; only if none is does the newest count.
  studio.cuda.absent = true;
  bool has_integrated = false;
  for (const WindowsToolkit& toolkit : toolkits) {
    const std::string props = "CUDA " + toolkit.version.text + ".props";
    const bool is_integrated = std::ranges::count(*studio.build_customizations, props) > 0;
    if (has_integrated && !is_integrated) continue;
    has_integrated = is_integrated;
    studio.cuda.looked_for(toolkit.version);
    studio.cuda_folder = toolkit.folder;
  }
  return studio;
}

// Those without C++ have no folder for customizations, and build nothing.
std::vector<Instance> add_visual_studios(const WindowsView& windows, MachineFacts& facts) {
  std::vector<Instance> instances = find_instances(windows);
  std::erase_if(instances,
                [&](const Instance& it) { return !is_there(windows.file(customizations_of(it))); });
  const std::vector<WindowsToolkit> toolkits = find_toolkits(windows);
  for (const Instance& instance : instances) {
    VisualStudio studio = describe_instance(windows, instance, toolkits);
    if (facts.os == "windows" && studio.cuda) {
      studio.finds_toolkit =
          std::ranges::any_of(registered_folders(windows, *studio.cuda),
                              [&](const std::string& folder) { return is_there(folder); });
    }
    (facts.visual_studio.version ? facts.other_visual_studios.emplace_back()
                                 : facts.visual_studio) = studio;
  }
  return instances;
}

std::vector<PathLibrary> find_path_libraries(const Environment& environment) {
  std::map<std::string, PathLibrary> by_name;
  for (const std::filesystem::path& folder : listed_folders(environment)) {
    for (const std::string& name : entries_of(folder)) {
      if (!lower_case(name).ends_with(".dll") || !library_of(name)) continue;
      const std::filesystem::path file = folder / name;
      PathLibrary& first = by_name[lower_case(name)];
      std::error_code unreadable;
      // They are too large to compare, and two releases hardly have one size.
      if (!first.path) {
        first.path = file.string();
      } else if (file_size(file, unreadable) !=
                     std::filesystem::file_size(*first.path, unreadable) &&
                 std::ranges::count(first.hides, file.string()) == 0) {
        first.hides.push_back(file.string());
      }
    }
  }
  std::vector<PathLibrary> libraries;
  for (const auto& [name, library] : by_name) libraries.push_back(library);
  return libraries;
}

}  // namespace

void add_windows_facts(const Environment& environment, MachineFacts& facts) {
  const WindowsView windows(environment, "");
  const std::vector<Instance> instances = add_visual_studios(windows, facts);
  if (!instances.empty() && !facts.host_compiler.name) {
    const std::string toolset = read_text(
        instances[0].folder + R"(\VC\Auxiliary\Build\Microsoft.VCToolsVersion.default.txt)");
    if (const auto version = parse_version(trim(toolset))) {
      facts.host_compiler = {"msvc", unpack_msvc(version->prefix(2))};
    }
  }
  if (const std::string folder = windows.variable("CUDA_PATH"); !folder.empty()) {
    facts.toolkit.in_cuda_path = windows.toolkit_in(folder);
    facts.toolkit.in_cuda_path.absent = !is_there(folder);
  }
  facts.path_libraries = find_path_libraries(environment);
  facts.nccl.version.absent = true;
}

void add_windows_side(const std::filesystem::path& drive, MachineFacts& facts) {
  add_visual_studios(WindowsView({}, drive), facts);
}

}  // namespace trainbench::doctor
