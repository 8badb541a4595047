#include "bench/cli/commands.h"
#include "bench/cli/selection.h"
#include "bench/cli/session.h"
#include "bench/measure/measurement.h"
#include "reports/comparison.h"

namespace trainbench {

int run_benchmark_command(Options& options) {
  BackendSelection backends;
  backends.declare(options);
  CaseSelection cases;
  cases.declare(options);
  Session session("run", options);
  session.declare_timing(options,
                         "The timing budget of one case, all back ends together (default: 2)");
  options.parse();
  cases.record_in(session.run);

  std::vector<Contender> contenders = backends.contenders(session.cpu);
  FixedSchedule schedule(session.settings.case_seconds);
  return session.conduct(
      contenders,
      [&] {
        measure(cases.tasks(), contenders, session.cpu, session.settings, schedule, session.run);
      },
      [&] {
        compare_with_baselines(session.run);
        if (cases.is_model()) session.run.totals = weighted_totals(session.run.results);
      });
}

}  // namespace trainbench
