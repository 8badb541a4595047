#include "system/interrupt.h"

#include <atomic>
#include <csignal>

#include "system/windows/api.h"

namespace trainbench {
namespace {

std::atomic<int> pending_signal = 0;
std::atomic<int> deferrals = 0;

BOOL WINAPI defer_event(DWORD event) {
  if (deferrals == 0) return FALSE;
  const bool is_key = event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
  int none = 0;
  pending_signal.compare_exchange_strong(none, is_key ? SIGINT : SIGTERM);
  // When the window closes, the process ends as this returns, or after about five seconds.
  if (!is_key) Sleep(INFINITE);
  return TRUE;
}

}  // namespace

// The handler stays, since removing it would wait for one that is running.
DeferredInterrupts::DeferredInterrupts() {
  [[maybe_unused]] static const BOOL is_installed = SetConsoleCtrlHandler(defer_event, TRUE);
  SetConsoleCtrlHandler(nullptr, FALSE);  // Ctrl-C counts also if our parent has turned it off
  ++deferrals;
}

DeferredInterrupts::~DeferredInterrupts() { --deferrals; }

void throw_if_interrupted() {
  if (pending_signal != 0) throw Interrupted(pending_signal);
}

// Nothing stops a process here but the machine's sleep, which this clock leaves out.
double AwakeStopwatch::awake_seconds() {
  ULONGLONG tenths_of_microseconds = 0;
  QueryUnbiasedInterruptTime(&tenths_of_microseconds);
  return static_cast<double>(tenths_of_microseconds) / 1e7;
}

}  // namespace trainbench
