#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace trainbench {

// A named pipe that carries lines. It is held open at both ends, so that neither opening nor
// writing depends on whether the other process is there.
class Fifo {
 public:
  explicit Fifo(const std::filesystem::path& path);
  ~Fifo();
  Fifo(const Fifo&) = delete;
  Fifo& operator=(const Fifo&) = delete;

  // Returns false if the pipe is full.
  bool write_line(const std::string& line) const;
  // Nothing if no whole line came in time. An overlong line comes in pieces.
  std::optional<std::string> read_line(double timeout_seconds);

 private:
  int descriptor_;
  std::string pending_;
};

}  // namespace trainbench
