#include <iostream>

#include "bench/cli/commands/commands.h"
#include "bench/cli/commands/exit_code.h"
#include "bench/cli/options/shared_options.h"
#include "bench/compare/sides.h"
#include "reports/statistics/unpaired.h"
#include "reports/views/short_names.h"
#include "reports/words.h"
#include "workloads/input_error.h"

namespace trainbench {
namespace {

KeyFilter given_keys(const Options& options, const Settings& settings) {
  KeyFilter keys{settings.threads, settings.ranks};
  if (options.is_given("--scaling")) keys.scaling = settings.scaling_name();
  if (options.is_given("--cache")) keys.cache = settings.cache_name();
  if (options.is_given("--device")) keys.device = settings.device;
  return keys;
}

int outcome_code(OutcomeKind verdict, bool gate) {
  if (verdict == OutcomeKind::wrong) return exit_code::bad_row;
  if (verdict == OutcomeKind::ok || !gate) return exit_code::done;
  return verdict == OutcomeKind::slower ? exit_code::slower : exit_code::undecided;
}

}  // namespace

int compare_command(Options& options) {
  std::vector<std::string> words;
  options.operands("SIDES", "BASE and CANDIDATE: each a back end, or a saved run", words);
  options.after_parsing([&] {
    if (words.size() != 2) {
      throw InputError(
          "compare needs two sides, BASE and CANDIDATE: bench compare eigen-avx2 onednn");
    }
    for (std::string& side : words) {
      side = options.invocation().names.resolved(side);
      if (!names_a_run(side)) options.invocation().models.backend_lists.push_back(side);
    }
  });
  CaseSelection selection;
  declare_cases(options, selection);
  Session session("compare", options.invocation());
  session.settings.case_seconds = 4;
  declare_session(options, session);
  declare_timing(options, session.settings,
                 "The most that one case may take, both sides together (default: 4)");
  declare_layers(options, session.settings);
  declare_energy(options, session.settings);
  declare_margin(options, session.run);
  declare_ranks(options, session.settings);
  double drift = default_drift;
  options.value("--drift", "PERCENT",
                "How much a machine may drift between saved runs (default: 10)",
                [&](const std::string& text) { drift = read_percent(text); });
  bool gate = false;
  options.flag("--gate", "Exit 1 if a case is slower, 5 if that cannot be ruled out", gate);
  options.parse();

  if (!selection.is_empty()) selection.record_in(session.run);
  session.run.sides = {words[0], words[1]};
  compare_sides(selection, given_keys(options, session.settings), drift, session);
  const int code = exit_code_of(session);
  const Outcome& outcome = *session.run.outcome;
  // After all else, and where it does not spoil a file.
  (session.format == "table" ? std::cout : std::cerr)
      << '\n'
      << with_short_names(outcome_text(outcome), short_names_of({&session.run, 1})) << '\n';
  return exit_code::graver(code, outcome_code(outcome.verdict, gate));
}

}  // namespace trainbench
