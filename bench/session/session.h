#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>

#include "bench/session/run_folder.h"
#include "system/presence.h"

namespace trainbench {

std::string version();

// One run from its start to its files: the checks before the work, and the saving and printing
// after it.
class Session : public Harness {
 public:
  // `kind` is the command's name.
  Session(const std::string& kind, Invocation& invocation);

  // Checks the environment and the back ends, calls `work` and then `conclude`, and saves and
  // prints the run. After an interrupt or on a full disk the run is concluded as far as it came,
  // and the cause is thrown again.
  void perform(const std::function<void()>& work, const std::function<void()>& conclude);

  // Saves and prints a run that needed no workers.
  void publish();

  // Keeps the short names of a saved run that this one draws on, and lets --name name its back
  // ends.
  void draw_on(const Run& saved);

  ModelReader& models() { return invocation_.models; }

  Run run;
  std::string format;
  std::filesystem::path out;  // empty: the usual place, if it saves by default
  bool saves_by_default = true;
  std::optional<RunFolder> folder;

 private:
  void carry_out(const std::function<void()>& work, const std::function<void()>& conclude);
  void claim_folder();
  void record_short_names();
  void check_environment();
  void tie_to_journal();
  void warn_of_concurrent_run();
  bool would_lose_times() const;
  void show_findings();  // those not shown yet

  Invocation& invocation_;
  std::set<std::string> saved_labels_;
  std::optional<Presence> presence_;
  std::ptrdiff_t findings_shown_ = 0;
};

}  // namespace trainbench
