#pragma once

#include <algorithm>
#include <filesystem>

#include "bench/doctor/facts/facts.h"

namespace trainbench::doctor {

// In order; none if the folder cannot be read.
inline Names entries_of(const std::filesystem::path& folder) {
  Names names;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
    names.push_back(entry.path().filename().string());
  }
  std::ranges::sort(names);
  return names;
}

inline bool is_there(const std::filesystem::path& path) {
  std::error_code unreadable;
  return std::filesystem::exists(path, unreadable);
}

}  // namespace trainbench::doctor
