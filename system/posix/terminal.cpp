#include "system/terminal.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

namespace trainbench {

void prepare_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

int stderr_columns() {
  winsize size{};
  const char* terminal = std::getenv("TERM");
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 ||
      (terminal != nullptr && std::string(terminal) == "dumb")) {
    return 0;
  }
  return size.ws_col > 0 ? size.ws_col : 80;
}

bool line_was_entered(double timeout_seconds) {
  const auto milliseconds = static_cast<int>(timeout_seconds * 1000);
  pollfd input{STDIN_FILENO, POLLIN, 0};
  // Reading the terminal from the background would stop the process.
  const bool may_read = isatty(STDIN_FILENO) == 0 || tcgetpgrp(STDIN_FILENO) == getpgrp();
  for (char letter = 0; may_read && poll(&input, 1, 0) > 0 && read(STDIN_FILENO, &letter, 1) > 0;) {
    if (letter == '\n') return true;
  }
  poll(nullptr, 0, milliseconds);
  return false;
}

}  // namespace trainbench
