#pragma once

// clang-format off: the others need windows.h first.
#include <windows.h>
#include <psapi.h>
// clang-format on

#include <filesystem>
#include <memory>
#include <string>
#include <system_error>
#include <vector>

namespace trainbench {

using Handle = std::unique_ptr<void, decltype(&CloseHandle)>;

// Null for either of Windows' two values that mean no handle.
inline Handle own(HANDLE handle) {
  return {handle == INVALID_HANDLE_VALUE ? nullptr : handle, CloseHandle};
}

// Our narrow text is UTF-8, as a path's is under program.manifest.
inline std::wstring widened(const std::string& text) { return std::filesystem::path(text); }
inline std::string narrowed(const std::wstring& text) {
  return std::filesystem::path(text).string();
}

inline std::string last_error_text() {
  return std::system_category().message(static_cast<int>(GetLastError()));
}

// CPUs count through the processor groups, as in hwloc.
inline constexpr int cpus_per_group = 64;

std::string file_of_module(HANDLE process, HMODULE module);
// The program's own file comes first.
std::vector<std::string> files_loaded_by(HANDLE process);

}  // namespace trainbench
