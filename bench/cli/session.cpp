#include "bench/cli/session.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <random>

#include "bench/cli/exit_code.h"
#include "bench/cli/labels.h"
#include "bench/cli/version.h"
#include "bench/doctor/live/examination.h"
#include "bench/measure/preflight.h"
#include "bench/system/interrupt.h"
#include "reports/formats/formats.h"
#include "reports/words.h"
#include "workloads/field.h"
#include "workloads/input_error.h"
#include "workloads/text.h"

namespace trainbench {
namespace {

int exit_code_of(const Run& run, const std::vector<Contender>& contenders) {
  int code = exit_code_of_rows(run);
  const bool none_runs = std::ranges::count(contenders, Status::ok, &Contender::status) == 0;
  for (const Contender& contender : contenders) {
    if (contender.status == Status::ok || !(contender.named || none_runs)) continue;
    std::cerr << wrapped("bench: ", contender.label + " cannot run here: " + contender.reason);
    code = exit_code::cannot_run;
  }
  return code;
}

}  // namespace

int exit_code_of_rows(const Run& run) {
  int code = exit_code::done;
  for (const auto* rows : {&run.results, &run.stand_ins}) {
    for (const Result& row : *rows) {
      if (row.status == Status::wrong || row.status == Status::failed) code = exit_code::bad_row;
    }
  }
  return code;
}

void declare_settings(Options& options, Settings& settings) {
  options.value("--threads", "LIST",
                "At most this many threads, such as 1,4 (default: usable cores)",
                [&settings](const std::string& list) {
                  constexpr Index max_threads = 1024;
                  for (const std::string_view text : split(list, ',')) {
                    const auto count = static_cast<int>(read_size(text, 1, max_threads));
                    if (std::ranges::count(settings.threads, count) == 0) {
                      settings.threads.push_back(count);
                    }
                  }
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

Session::Session(const std::string& kind, Options& options) {
  const std::tm now = fmt::gmtime(std::time(nullptr));
  run.id = fmt::format("{:%Y%m%dT%H%M%SZ}-{:08x}", now, std::random_device()());
  run.started = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", now);
  run.kind = kind;
  run.version = version();
  run.command = options.command_line();
  declare_settings(options, settings);
  options.value("--out", "DIR", "Where the run is saved (default: bench-results/<time>)",
                [this](const std::string& path) {
                  if (path.empty()) throw InputError("expected a folder");
                  out_ = path;
                });
  declare_labels(options, run.labels);
  options.format(format_names(), format_);
}

void Session::declare_timing(Options& options, const std::string& time_help) {
  options.value("--time", "SECONDS", time_help, [this](const std::string& text) {
    settings.case_seconds = read_real(text, 0.001, 1e6);
  });
  options.value("--cache", "warm|cold", "With cold, caches are emptied before each timed run",
                [this](const std::string& text) {
                  settings.cold_cache = choice_index(lower_case(text), {"warm", "cold"}) == 1;
                });
}

void Session::declare_margin(Options& options) {
  options.value("--margin", "PERCENT", "Changes within this do not count (default: 2)",
                [this](const std::string& text) { run.margin = read_percent(text); });
}

int Session::conduct(std::vector<Contender>& contenders, const std::function<void()>& work,
                     const std::function<void()>& conclude) {
  const DeferredInterrupts deferred;
  run.seed = settings.seed;
  if (settings.threads.empty()) settings.threads = {cpu.usable_cores()};
  claim_folder();
  run.machine = record_machine(cpu);

  std::optional<int> interrupted_code;
  show_findings();  // those about the choice of cases
  try {
    const std::vector<Finding> found = doctor::check_before_run(contenders, cpu, settings);
    for (const Contender& contender : contenders) run.backends.push_back(contender.record);
    // Notes are only saved: they are many on a healthy machine, and the table tells of skipped
    // rows.
    std::cerr << findings_text(
        {found.begin(), std::ranges::find(found, Severity::note, &Finding::severity)});
    run.findings.insert(run.findings.end(), found.begin(), found.end());
    findings_shown_ = std::ssize(run.findings);
    work();
  } catch (const Interrupted& interrupted) {
    interrupted_code = interrupted.exit_code;
    run.partial = true;
  }
  conclude();
  publish();
  return interrupted_code ? *interrupted_code : exit_code_of(run, contenders);
}

void Session::publish() {
  claim_folder();
  // A full disk must not cost the printed results, nor a closed stdout the saved ones.
  try {
    if (folder) folder->save(run);
  } catch (const std::system_error&) {
    print();
    throw;
  }
  print();
  show_findings();
  if (folder) std::cerr << "Saved in " << folder->path().string() << '\n';
}

void Session::claim_folder() {
  if (!folder && (saves_by_default || !out_.empty())) folder.emplace(out_, run);
}

void Session::show_findings() {
  std::cerr << findings_text({run.findings.begin() + findings_shown_, run.findings.end()});
  findings_shown_ = std::ssize(run.findings);
}

void Session::print() const { std::cout << render(format_, {&run, 1}) << std::flush; }

}  // namespace trainbench
