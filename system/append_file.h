#pragma once

#include <filesystem>
#include <string_view>

#include "system/descriptor.h"
#include "system/stopwatch.h"

namespace trainbench {

// A file that grows at its end, and that one process at a time may hold. Throws std::system_error.
class AppendFile {
 public:
  // The code is resource_unavailable_try_again if another process holds it.
  explicit AppendFile(std::filesystem::path path);

  // The text outlives this process at once, and a loss of power within a second or the next call.
  void append(std::string_view text);

 private:
  // Returns what libuv returned, unless that is an error.
  int check(int result) const;

  std::filesystem::path path_;
  Descriptor file_;
  Stopwatch unsynced_;
};

}  // namespace trainbench
