#include "system/terminal.h"

#include <cstdlib>

#include "system/windows/api.h"

namespace trainbench {
namespace {

bool console_has_line(HANDLE input) {
  INPUT_RECORD record{};
  DWORD count = 0;
  while (PeekConsoleInputW(input, &record, 1, &count) != 0 && count > 0) {
    ReadConsoleInputW(input, &record, 1, &count);
    const KEY_EVENT_RECORD& key = record.Event.KeyEvent;
    if (record.EventType == KEY_EVENT && key.bKeyDown && key.wVirtualKeyCode == VK_RETURN) {
      return true;
    }
  }
  return false;
}

bool stream_has_line(HANDLE input) {
  const auto is_ready = [&] {
    DWORD bytes = 0;
    return GetFileType(input) == FILE_TYPE_DISK ||
           (PeekNamedPipe(input, nullptr, 0, nullptr, &bytes, nullptr) != 0 && bytes > 0);
  };
  char letter = 0;
  for (DWORD count = 0; is_ready() && ReadFile(input, &letter, 1, &count, nullptr) && count > 0;) {
    if (letter == '\n') return true;
  }
  return false;
}

}  // namespace

// No file takes a closed stream's place here. The console outlives us, and gets its code page back.
void prepare_standard_streams() {
  static const UINT earlier_code_page = [] {
    std::atexit([] { SetConsoleOutputCP(earlier_code_page); });
    return GetConsoleOutputCP();
  }();
  SetConsoleOutputCP(CP_UTF8);
}

int stderr_columns() {
  HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  DWORD mode = 0;
  const bool redraws = GetConsoleScreenBufferInfo(console, &screen) &&
                       GetConsoleMode(console, &mode) &&
                       SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  return redraws ? screen.srWindow.Right - screen.srWindow.Left + 1 : 0;
}

bool line_was_entered(double timeout_seconds) {
  HANDLE input = GetStdHandle(STD_INPUT_HANDLE);
  DWORD mode = 0;
  if (GetConsoleMode(input, &mode) ? console_has_line(input) : stream_has_line(input)) return true;
  Sleep(static_cast<DWORD>(timeout_seconds * 1000));
  return false;
}

}  // namespace trainbench
