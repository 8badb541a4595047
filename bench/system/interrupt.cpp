#include "bench/system/interrupt.h"

#include <csignal>
#include <initializer_list>

namespace trainbench {
namespace {

volatile std::sig_atomic_t pending_signal = 0;

void handle_interrupts(void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

}  // namespace

DeferredInterrupts::DeferredInterrupts() {
  handle_interrupts([](int signal) { pending_signal = signal; });
}

DeferredInterrupts::~DeferredInterrupts() { handle_interrupts(SIG_DFL); }

void throw_if_interrupted() {
  if (pending_signal != 0) throw Interrupted(pending_signal);
}

}  // namespace trainbench
