#pragma once

// How short a round may be, and when it needs an untimed run first, if its time is to stay within
// about a percent of a long round's.

#include <algorithm>

#include "bench/backends/selected_backend.h"
#include "bench/backends/settings.h"

namespace trainbench {

// `run_seconds` is 0 while it is not known.
inline double shortest_round_seconds(const SelectedBackend& backend, Parallelism parallelism,
                                     double run_seconds = 0) {
  // A GPU's queue must fill and drain, and ranks leave a barrier at different times.
  constexpr double safe_seconds = 0.005;
  if (backend.is_gpu() || parallelism.ranks > 1) return safe_seconds;
  // Such runs seldom fit between two timer interrupts, and one more or less is a percent of one.
  if (run_seconds > 0.0005) return safe_seconds;
  const double seconds = backend.entry.is_python() ? 0.001 : 0.00025;
  return std::min(seconds * parallelism.threads, safe_seconds);
}

// Since a back end's last round its threads have slept, and the others have used the caches.
inline bool gains_from_warming(const SelectedBackend& backend, Parallelism parallelism,
                               double run_seconds, double bytes) {
  constexpr double short_run_seconds = 0.005;
  if (run_seconds >= short_run_seconds) return false;
  if (backend.is_gpu() || backend.entry.is_python() || parallelism != Parallelism()) return true;
  constexpr double waking_seconds = 10e-6;
  constexpr double refilled_bytes_per_second = 30e9;
  return waking_seconds + bytes / refilled_bytes_per_second > 0.02 * run_seconds;
}

}  // namespace trainbench
