#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace trainbench {

// Empty if the file cannot be read; for the files under /proc and /sys, and for logs.
std::string read_text(const std::filesystem::path& path);

// Readers see the old file or the whole new one. Throws std::system_error.
void write_atomically(const std::filesystem::path& path, std::string_view text);

// Makes an empty file, unless there is one, as one step. Throws std::system_error.
bool create_new_file(const std::filesystem::path& path);

// Returns when the file or folder would outlast a loss of power.
void flush_to_disk(const std::filesystem::path& path);

std::filesystem::path executable_path();

// Where temporary folders are made, as an absolute path. Throws std::system_error.
std::filesystem::path temporary_root();

// Under XDG_CACHE_HOME or ~/.cache. It may not exist yet. Empty for a user without a home.
std::filesystem::path cache_folder(std::string_view name);

// Private to the user, and removed with all that it holds unless kept.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  void keep() { kept_ = true; }
  bool kept() const { return kept_; }

 private:
  std::filesystem::path path_;
  bool kept_ = false;
};

}  // namespace trainbench
