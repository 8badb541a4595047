#pragma once

// The options that several commands have.

#include "bench/cli/options/options.h"
#include "bench/session/case_selection.h"
#include "bench/session/session.h"

namespace trainbench {

// --backend. Declare it before the cases, whose models its PyTorch reads.
class BackendOption {
 public:
  explicit BackendOption(Options& options, std::string default_list = "all");
  bool is_given() const { return !lists_.empty(); }
  std::vector<SelectedBackend> selected(const Cpu& cpu) const;

 private:
  const ModelReader& models_;
  std::string default_list_;
  std::vector<std::string> lists_;  // with short names resolved, once all options are known
};

// --suite, --case, --model, --shapes, and the next three.
void declare_cases(Options& options, CaseSelection& selection);
// Gives the cases of one option. It is called once all options are known.
using NamedCases = std::function<std::vector<SweptCase>()>;
// --case and --model.
void declare_named_cases(Options& options, const std::string& case_help,
                         const std::function<void(const std::string& text, NamedCases)>& take);
// --math.
void declare_precisions(Options& options, const std::string& help, std::vector<Math>& precisions);
// --obs, --act, --head, --filter and --max-gflop.
void declare_shape_options(Options& options, CaseSelection& selection);

// --out, --resume, --format, and the next three.
void declare_session(Options& options, Session& session);
// --threads, --seed, --device and --timeout.
void declare_settings(Options& options, Settings& settings);
void declare_labels(Options& options, Labels& labels);
// --name.
void declare_short_names(Options& options);
// --energy and --no-energy.
void declare_energy(Options& options, Settings& settings);
// --time and --cache.
void declare_timing(Options& options, Settings& settings, const std::string& time_help);
void declare_layers(Options& options, Settings& settings);
void declare_margin(Options& options, Run& run);

// --ranks, --scaling, --launcher and --hostfile.
void declare_ranks(Options& options, Settings& settings);
// --wait-for-debugger and --continue-file.
void declare_debugging(Options& options, Settings& settings);

}  // namespace trainbench
