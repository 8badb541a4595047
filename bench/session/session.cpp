#include "bench/session/session.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <random>

#include "bench/backends/environment.h"
#include "bench/backends/preflight.h"
#include "bench/doctor/live/examination.h"
#include "bench/measure/reproduce.h"
#include "reports/formats/formats.h"
#include "reports/statistics/thread_scaling.h"
#include "reports/views/short_names.h"
#include "reports/words.h"
#include "system/files.h"
#include "system/interrupt.h"
#include "system/platform.h"
#include "system/terminal.h"
#include "workloads/input_error.h"

namespace trainbench {
namespace {

constexpr const char* concurrent_topic = "concurrent-run";

Finding concurrent_warning() {
  return {"concurrent-run", Severity::warning,
          "another bench is running on this machine, and the two disturb each other's times",
          "run one at a time"};
}

std::vector<Finding> core_notes(const Cpu& cpu, int threads) {
  std::vector<Finding> notes;
  if (!platform.pins_threads) {
    notes.push_back(
        {"not-pinned", Severity::note,
         "this system cannot pin threads, so it chooses the cores that workers run on"});
  }
  if (cpu.slow_cores == 0) return notes;
  const int fast = cpu.cores - cpu.slow_cores;
  const std::string kinds = fmt::format("this CPU has {} and {}", counted(fast, "fast core"),
                                        counted(cpu.slow_cores, "slow one"));
  if (threads <= fast) {
    notes.push_back(
        {"fast-cores", Severity::note,
         kinds + (platform.pins_threads ? "; workers run on the fast ones"
                                        : "; workers have no more threads than the fast ones"),
         fmt::format("to time all of them: --threads {}", cpu.cores)});
  } else {
    notes.push_back({"slow-cores", Severity::note,
                     fmt::format("{}; with more than {}, work waits for the slow ones", kinds,
                                 counted(fast, "thread"))});
  }
  return notes;
}

}  // namespace

std::string version() { return TRAINBENCH_VERSION; }

Session::Session(const std::string& kind, Invocation& invocation) : invocation_(invocation) {
  const std::tm now = fmt::gmtime(std::time(nullptr));
  run.id = fmt::format("{:%Y%m%dT%H%M%SZ}-{:08x}", now, std::random_device()());
  run.started = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", now);
  run.kind = kind;
  run.version = version();
  run.command = invocation.command_line;
  if (invocation_.journal) {
    const Run& earlier = invocation_.earlier;
    std::tie(run.id, run.started, run.command) =
        std::tie(earlier.id, earlier.started, earlier.command);
  }
}

void Session::perform(const std::function<void()>& work, const std::function<void()>& conclude) {
  const DeferredInterrupts deferred;
  try {
    carry_out(work, conclude);
  } catch (...) {
    show_findings();  // they may name a folder that stays
    throw;
  }
}

void Session::carry_out(const std::function<void()>& work, const std::function<void()>& conclude) {
  // A TMPDIR that cannot be used is refused before there is a run to save.
  {
    const TemporaryFolder trial;
  }
  record_short_names();
  run.seed = settings.seed;
  if (settings.parallelisms().empty()) settings.threads = {cpu.default_threads()};
  claim_folder();
  run.machine = record_machine(cpu);
  presence_.emplace();
  before_timing = [this] { warn_of_concurrent_run(); };
  report = [this](const Finding& finding) {
    if (std::ranges::count(run.findings, finding) == 0) run.findings.push_back(finding);
  };

  if (folder) journal = &folder->journal();
  if (folder && invocation_.folder.empty()) record_beginning(*journal, invocation_, run);

  show_findings();  // those about the choice of cases
  const std::exception_ptr cut_short = until_cut_short([&] {
    check_environment();
    if (folder) tie_to_journal();
    work();
  });
  if (const auto topic = folder ? journal->untaken_topic() : std::nullopt; topic && !cut_short) {
    throw InputError(
        fmt::format("--resume: {} has times, but cannot go on now, as when less memory is free; "
                    "the run is left as it was",
                    *topic));
  }
  run.partial = cut_short != nullptr;
  run.thread_scaling = thread_scaling_of(run);
  conclude();
  publish();
  if (cut_short) std::rethrow_exception(cut_short);
}

void Session::check_environment() {
  const std::vector<Finding> found = doctor::check_before_run(backends, cpu, settings);
  for (const SelectedBackend& backend : backends) run.backends.push_back(backend.record);
  // Notes are only saved: they are many on a healthy machine, and the table tells of skipped rows.
  std::cerr << findings_text(
      {found.begin(), std::ranges::find(found, Severity::note, &Finding::severity)});
  run.findings.insert(run.findings.end(), found.begin(), found.end());
  findings_shown_ = std::ssize(run.findings);
  std::ranges::for_each(variable_notes(backends, /*is_timed=*/run.kind != "verify"), report);
  if (run.kind != "verify") std::ranges::for_each(core_notes(cpu, settings.most_threads()), report);
  show_findings();
}

void Session::tie_to_journal() {
  record_or_require_environment(*this, run);
  if (invocation_.folder.empty()) return;
  run.findings.push_back({"resumed", Severity::note, "the run was interrupted and resumed"});
  if (!journal->take(concurrent_topic).empty()) run.findings.push_back(concurrent_warning());
}

void Session::warn_of_concurrent_run() {
  const Finding warning = concurrent_warning();
  if (!presence_->has_company() || std::ranges::count(run.findings, warning.id, &Finding::id) > 0) {
    return;
  }
  run.findings.push_back(warning);
  // Now, when the user can still act on it, and again below the results.
  std::cerr << (stderr_columns() > 0 ? "\n" : "") + findings_text({warning});
  if (journal != nullptr) journal->add(concurrent_topic, true);
}

void Session::draw_on(const Run& saved) {
  saved_labels_.merge(labels_in({&saved, 1}));
  run.short_names.insert(saved.short_names.begin(), saved.short_names.end());
}

void Session::record_short_names() {
  std::set<std::string> labels = saved_labels_;
  for (const SelectedBackend& backend : backends) labels.insert(backend.label);
  if (run.sides) labels.insert({run.sides->baseline, run.sides->candidate});
  invocation_.names.add_to(run.short_names, labels);
}

void Session::publish() {
  record_short_names();
  claim_folder();
  // A full disk must not cost the printed results, nor a closed stdout the saved ones.
  std::exception_ptr unsaved;
  try {
    if (folder && !would_lose_times()) folder->save(run);
  } catch (const std::system_error&) {
    unsaved = std::current_exception();
  }
  // The command ends with the outcome itself, below the findings.
  const std::optional<Outcome> outcome = run.outcome;
  if (format == "table") run.outcome.reset();
  std::cout << render(format, {&run, 1}) << std::flush;
  run.outcome = outcome;
  show_findings();
  if (folder && !unsaved) std::cerr << "Saved in " << folder->path().string() << '\n';
  if (journal != nullptr && (run.partial || unsaved)) {
    std::cerr << "To finish it: " << shell_line({"bench", "--resume", folder->path().string()})
              << '\n';
  }
  if (unsaved) std::rethrow_exception(unsaved);
}

// A resumed run that is cut short before it has taken up all of the journal knows less than the
// partial run that is saved already.
bool Session::would_lose_times() const {
  return run.partial && journal != nullptr && journal->untaken_topic() &&
         exists(folder->path() / "run.json");
}

void Session::claim_folder() {
  if (folder) return;
  if (invocation_.journal) {
    folder.emplace(invocation_);
  } else if (saves_by_default || !out.empty()) {
    folder.emplace(out, run);
  }
}

void Session::show_findings() {
  std::cerr << findings_text({run.findings.begin() + findings_shown_, run.findings.end()});
  findings_shown_ = std::ssize(run.findings);
}

}  // namespace trainbench
