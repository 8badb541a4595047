#pragma once

#include <filesystem>
#include <string>

#include "reports/run.h"

namespace trainbench {

// Where a run is saved. It is claimed before any timing, so that a place which cannot be written,
// or which holds a run already, costs nothing.
class RunFolder {
 public:
  // Without a wanted path it is bench-results/<time>. Throws InputError.
  RunFolder(const std::filesystem::path& wanted, const Run& run);
  ~RunFolder();
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;

  void save(const Run& run);
  const std::filesystem::path& path() const { return path_; }

 private:
  bool claim(const std::filesystem::path& path);

  std::filesystem::path path_;
  bool is_new_ = false;
  bool saved_ = false;
};

}  // namespace trainbench
