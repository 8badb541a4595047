#include "bench/cli/settings_options.h"

#include "workloads/field.h"

namespace trainbench {

void declare_settings(Options& options, Settings& settings) {
  options.value("--threads", "LIST",
                "At most this many threads, such as 1,4 (default: usable cores)",
                [&settings](const std::string& list) {
                  constexpr int max_threads = 1024;
                  read_counts(list, max_threads, settings.threads);
                });
  options.value(
      "--seed", "N", "The seed of the inputs (default: 0)",
      [&settings](const std::string& text) { settings.seed = read_size(text, 0, INT64_MAX); });
  options.value("--device", "N", "The GPU to use (default: 0)",
                [&settings](const std::string& text) {
                  settings.device = static_cast<int>(read_size(text, 0, 1023));
                });
  options.value("--timeout", "SECONDS",
                "The limit on one worker reply (default: 60, more if large)",
                [&settings](const std::string& text) {
                  settings.timeout_seconds = read_real(text, 0.001, 1e6);
                });
}

}  // namespace trainbench
