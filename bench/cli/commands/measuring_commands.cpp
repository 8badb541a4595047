// The commands that time or check cases on back ends.

#include "bench/backends/parallelisms.h"
#include "bench/cli/commands/commands.h"
#include "bench/cli/commands/exit_code.h"
#include "bench/cli/options/shared_options.h"
#include "bench/compare/self_check.h"
#include "bench/measure/measurement.h"
#include "bench/measure/other_precisions.h"
#include "reports/statistics/comparison.h"
#include "reports/statistics/scale_out.h"
#include "reports/statistics/totals.h"
#include "workloads/case/vector_file.h"
#include "workloads/input_error.h"

namespace trainbench {

int run_benchmark_command(Options& options) {
  BackendOption backends(options);
  CaseSelection selection;
  declare_cases(options, selection);
  Session session("run", options.invocation());
  Settings& settings = session.settings;
  declare_session(options, session);
  declare_timing(options, settings,
                 "The timing budget of one case, all back ends together (default: 2)");
  declare_layers(options, settings);
  declare_energy(options, settings);
  declare_ranks(options, settings);
  declare_debugging(options, settings);
  options.parse();

  Run& run = session.run;
  selection.record_in(run);
  session.backends = backends.selected(session.cpu);
  settle_parallelisms(session.backends[0], session.cpu, settings, run.findings,
                      /*compares_with_threads=*/true);
  FixedSchedule schedule(settings.case_seconds);
  const auto cases = [&] {
    return selection.names_precision() ? selection.cases()
                                       : with_other_precisions(selection.cases(), session.backends);
  };
  session.perform([&] { measure(cases(), session, schedule, run); },
                  [&] {
                    compare_with_baselines(run);
                    run.scale_out = scale_out_of(run.results);
                    if (!selection.is_model) return;
                    run.totals = weighted_totals(run.results, selection.source_shares());
                  });
  return exit_code_of(session);
}

int verify_command(Options& options) {
  BackendOption backends(options);
  CaseSelection selection;
  declare_cases(options, selection);
  options.values("--vectors", "FILE", "Take inputs and expected outputs from these JSON files",
                 [&](const std::string& path) {
                   selection.add({.the_case = read_vector_file(path).the_case, .vectors = path});
                 });
  Session session("verify", options.invocation());
  session.saves_by_default = false;
  Settings& settings = session.settings;
  declare_session(options, session);
  options.flag("--keep-jobs", "Keep the job folders, which a worker can run alone",
               settings.keep_jobs);
  declare_ranks(options, settings);
  options.flag("--oversubscribe", "Allow more ranks than cores", settings.launch.oversubscribe);
  declare_debugging(options, settings);
  options.parse();

  selection.record_in(session.run);
  session.backends = backends.selected(session.cpu);
  settle_parallelisms(session.backends[0], session.cpu, settings, session.run.findings);
  VerifySchedule schedule;
  session.perform([&] { measure(selection.cases(), session, schedule, session.run); }, [] {});
  return exit_code_of_check(session);
}

int self_check_command(Options& options) {
  BackendOption backends(options, "eigen-generic");
  CaseSelection selection;
  declare_cases(options, selection);
  Session session("self-check", options.invocation());
  session.saves_by_default = false;
  session.settings.energy_of = EnergyOf::nothing;
  declare_session(options, session);
  declare_timing(options, session.settings,
                 "The most that one trial of one case may take (default: 2)");
  declare_margin(options, session.run);
  Index trials = 20;
  options.value("--trials", "N", "How many comparisons to make (default: 20)",
                [&](const std::string& text) { trials = read_size(text, 1, 10'000); });
  options.parse();

  session.backends = backends.selected(session.cpu);
  if (session.backends.size() != 1) throw InputError("--backend: self-check takes one back end");
  if (selection.is_empty()) selection.add({parse_case("gemm:m=128,n=128,k=128")});
  selection.record_in(session.run);
  self_check(selection.cases(), trials, session);
  return exit_code_of_check(session);
}

}  // namespace trainbench
