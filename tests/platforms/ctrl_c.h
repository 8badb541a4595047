#pragma once

#ifdef _WIN32
#include "system/windows/api.h"
#else
#include <csignal>
#endif

namespace trainbench {

// What the terminal does to a process. Windows starts a thread in it at this function; asking the
// console to do so would need one, which Wine has only in a terminal.
inline void press_ctrl_c(int process) {
#ifdef _WIN32
  auto* routine =
      reinterpret_cast<void*>(GetProcAddress(GetModuleHandleW(L"kernelbase"), "CtrlRoutine"));
  // Break, since the process is in a group of its own, where Ctrl-C is turned off.
  own(CreateRemoteThread(own(OpenProcess(PROCESS_ALL_ACCESS, FALSE, process)).get(), nullptr, 0,
                         reinterpret_cast<LPTHREAD_START_ROUTINE>(routine),
                         reinterpret_cast<void*>(CTRL_BREAK_EVENT), 0, nullptr));
#else
  kill(process, SIGINT);
#endif
}

}  // namespace trainbench
