#include "bench/system/fifo.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <utility>

namespace trainbench {

Fifo::Fifo(const std::filesystem::path& path)
    : descriptor_(mkfifo(path.c_str(), 0600) == 0
                      ? open(path.c_str(), O_RDWR | O_CLOEXEC | O_NONBLOCK)
                      : -1) {
  if (descriptor_ < 0) {
    throw std::system_error(errno, std::generic_category(), "cannot make " + path.string());
  }
}

Fifo::~Fifo() { close(descriptor_); }

bool Fifo::write_line(const std::string& line) const {
  const std::string whole = line + '\n';
  return write(descriptor_, whole.data(), whole.size()) == std::ssize(whole);
}

std::optional<std::string> Fifo::read_line(double timeout_seconds) {
  constexpr std::size_t max_line_bytes = 16 << 20;
  if (pending_.find('\n') == std::string::npos) {
    pollfd waiting{descriptor_, POLLIN, 0};
    poll(&waiting, 1, static_cast<int>(timeout_seconds * 1000));
    std::array<char, 1 << 16> buffer;
    const ssize_t count = read(descriptor_, buffer.data(), buffer.size());
    if (count > 0) pending_.append(buffer.data(), count);
  }
  const std::size_t end = pending_.find('\n');
  if (end == std::string::npos) {
    if (pending_.size() > max_line_bytes) return std::exchange(pending_, "");
    return std::nullopt;
  }
  std::string line = pending_.substr(0, end);
  pending_.erase(0, end + 1);
  return line;
}

}  // namespace trainbench
