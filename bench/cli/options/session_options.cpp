
#include <fmt/format.h>

#include <memory>

#include "bench/cli/options/shared_options.h"
#include "reports/formats/formats.h"
#include "workloads/input_error.h"
#include "workloads/text.h"

namespace trainbench {

void declare_session(Options& options, Session& session) {
  declare_settings(options, session.settings);
  options.value("--out", "DIR", "Where the run is saved (default: bench-results/<time>)",
                [&](const std::string& path) {
                  if (path.empty()) throw InputError("expected a folder");
                  session.out = path;
                });
  options.value("--resume", "DIR", "Finish the run that was interrupted there",
                [](const std::string& path) { throw ResumeRequested{path}; });
  declare_labels(options, session.run.labels);
  declare_short_names(options);
  options.format(format_names(), session.format);
}

void declare_settings(Options& options, Settings& settings) {
  options.invocation().models.settings = &settings;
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
                "The limit on one worker reply, or on reading a model (default: 60 or more)",
                [&settings](const std::string& text) {
                  settings.timeout_seconds = read_real(text, 0.001, 1e6);
                });
}

void declare_labels(Options& options, Labels& labels) {
  options.value("--label", "KEY=VALUE", "Tags the run, as in commit=1a2b3c; may be repeated",
                [&labels](const std::string& text) {
                  constexpr std::size_t max_bytes = 4096;
                  const std::size_t equals = text.find('=');
                  const std::string key(trim(std::string_view(text).substr(0, equals)));
                  if (equals == std::string::npos || key.empty()) {
                    throw InputError(fmt::format("expected KEY=VALUE, not '{}'", excerpt(text)));
                  }
                  if (text.size() > max_bytes) {
                    throw InputError(fmt::format("a label may have at most {} bytes", max_bytes));
                  }
                  const std::string value = text.substr(equals + 1);
                  if (labels.try_emplace(key, value).first->second != value) {
                    throw InputError(fmt::format("'{}' is given two values", excerpt(key)));
                  }
                });
}

void declare_short_names(Options& options) {
  options.value("--name", "SHORT=BACKEND",
                "What tables and charts call a back end, as in old=torch@~/envs/a; may be repeated",
                [&options](const std::string& text) { options.invocation().names.add(text); });
}

void declare_energy(Options& options, Settings& settings) {
  const auto given = std::make_shared<std::pair<bool, bool>>();
  options.flag("--energy", "Measure the joules of every case, not only of whole models",
               given->first);
  options.flag("--no-energy", "Measure no joules, which saves up to 2.4 s a row", given->second);
  options.after_parsing([&settings, given] {
    const auto [all, none] = *given;
    if (all && none) throw InputError("--energy and --no-energy contradict each other");
    if (all || none) settings.energy_of = all ? EnergyOf::all : EnergyOf::nothing;
  });
}

void declare_timing(Options& options, Settings& settings, const std::string& time_help) {
  options.value("--time", "SECONDS", time_help, [&](const std::string& text) {
    settings.case_seconds = read_real(text, 0.001, 1e6);
  });
  options.value("--cache", "warm|cold", "With cold, caches are emptied before each timed run",
                [&](const std::string& text) {
                  settings.cold_cache = choice_index(lower_case(text), {"warm", "cold"}) == 1;
                });
}

void declare_layers(Options& options, Settings& settings) {
  options.flag("--layers", "Also say where a model's step goes, by layer and by operation",
               settings.times_layers);
}

void declare_margin(Options& options, Run& run) {
  options.value("--margin", "PERCENT", "Changes within this do not count (default: 2)",
                [&](const std::string& text) { run.margin = read_percent(text); });
}

}  // namespace trainbench
