#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <set>

#include "system/process.h"
#include "system/windows/api.h"

namespace trainbench {
namespace {

// The names in a file's import table, in lower case.
std::vector<std::string> imported_names(const std::filesystem::path& file) {
  std::vector<std::string> names;
  HMODULE module = LoadLibraryExW(file.c_str(), nullptr, LOAD_LIBRARY_AS_IMAGE_RESOURCE);
  if (module == nullptr) return names;
  // The handle is the image's address, with flags in its lowest bits.
  const auto* image =
      reinterpret_cast<const char*>(module) - (reinterpret_cast<ULONG_PTR>(module) & 3);
  const auto* headers = reinterpret_cast<const IMAGE_NT_HEADERS*>(
      image + reinterpret_cast<const IMAGE_DOS_HEADER*>(image)->e_lfanew);
  const DWORD table =
      headers->OptionalHeader.Magic == IMAGE_NT_OPTIONAL_HDR_MAGIC
          ? headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress
          : 0;
  for (const auto* entry = reinterpret_cast<const IMAGE_IMPORT_DESCRIPTOR*>(image + table);
       table != 0 && entry->Name != 0; ++entry) {
    names.push_back(boost::algorithm::to_lower_copy(std::string(image + entry->Name)));
  }
  FreeLibrary(module);
  return names;
}

}  // namespace

LinkedLibraries linked_libraries(const std::filesystem::path& program,
                                 const Environment& environment, double /*timeout_seconds*/) {
  std::wstring system_folder(MAX_PATH, 0);
  system_folder.resize(GetSystemDirectoryW(system_folder.data(), MAX_PATH));
  std::vector<std::filesystem::path> folders = listed_folders(environment);
  folders.insert(folders.begin(), {program.parent_path(), system_folder});

  LinkedLibraries linked;
  std::set<std::string> seen;
  for (std::vector pending{program}; !pending.empty();) {
    const std::vector<std::string> names = imported_names(pending.back().make_preferred());
    pending.pop_back();
    for (const std::string& name : names) {
      // Those two kinds stand for parts of the system, and are no files.
      if (name.starts_with("api-ms-") || name.starts_with("ext-ms-") || !seen.insert(name).second)
        continue;
      const auto folder = std::ranges::find_if(folders, [&](const std::filesystem::path& place) {
        std::error_code unreadable;
        return exists(place / name, unreadable);
      });
      if (folder == folders.end()) {
        linked.missing.push_back(name);
        continue;
      }
      linked.files.push_back((*folder / name).make_preferred().string());
      if (*folder != system_folder) pending.push_back(*folder / name);
    }
  }
  return linked;
}

}  // namespace trainbench
