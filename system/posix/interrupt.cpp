#include "system/interrupt.h"

#include <array>
#include <atomic>
#include <csignal>
#include <utility>

#include "system/stopwatch.h"

namespace trainbench {
namespace {

// Schedulers and `ulimit` send the last five.
constexpr std::array deferred_signals{SIGINT,  SIGTERM, SIGPIPE, SIGHUP,  SIGQUIT,
                                      SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU, SIGXFSZ};

volatile std::sig_atomic_t pending_signal = 0;
std::atomic<bool> was_continued = false;

}  // namespace

DeferredInterrupts::DeferredInterrupts() {
  for (const int deferred : deferred_signals) {
    previous_handlers_.push_back(std::signal(deferred, [](int signal) {
      if (pending_signal == 0) pending_signal = signal;
    }));
    // The others stay ignored if they were, as SIGHUP is under nohup.
    const bool always_ends = deferred == SIGINT || deferred == SIGTERM || deferred == SIGPIPE;
    if (!always_ends && previous_handlers_.back() == SIG_IGN) std::signal(deferred, SIG_IGN);
  }
}

DeferredInterrupts::~DeferredInterrupts() {
  for (std::size_t i = 0; i < deferred_signals.size(); ++i) {
    std::signal(deferred_signals[i], previous_handlers_[i]);
  }
}

void throw_if_interrupted() {
  if (pending_signal != 0) throw Interrupted(pending_signal);
}

// SIGSTOP cannot be caught, so a stop is known only by its end.
double AwakeStopwatch::awake_seconds() {
  static const Stopwatch clock = [] {
    std::signal(SIGCONT, [](int /*signal*/) { was_continued = true; });
    return Stopwatch();
  }();
  static double last_reading = 0;
  static double stopped_seconds = 0;
  double reading = clock.seconds();
  while (was_continued.exchange(false)) {
    reading = clock.seconds();
    stopped_seconds += reading - std::exchange(last_reading, reading);
  }
  last_reading = reading;
  return reading - stopped_seconds;
}

}  // namespace trainbench
