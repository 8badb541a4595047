#include "bench/cli/commands.h"
#include "bench/cli/rank_selection.h"
#include "bench/cli/selection.h"
#include "bench/cli/session.h"
#include "bench/measure/measurement.h"
#include "reports/comparison.h"
#include "reports/scale_out.h"

namespace trainbench {

int run_benchmark_command(Options& options) {
  BackendSelection backends;
  backends.declare(options);
  CaseSelection cases;
  cases.declare(options);
  Session session("run", options);
  session.declare_timing(options,
                         "The timing budget of one case, all back ends together (default: 2)");
  RankSelection ranks(options, session.settings, RankSelection::Purpose::scaling);
  options.parse();
  cases.record_in(session.run);

  std::vector<Contender> contenders = backends.contenders(session.cpu);
  ranks.settle(contenders, session.cpu, session.run);
  FixedSchedule schedule(session.settings.case_seconds);
  return session.conduct(
      contenders,
      [&] {
        measure(cases.tasks(), contenders, session.cpu, session.settings, schedule, session.run);
      },
      [&] {
        compare_with_baselines(session.run);
        session.run.scale_out = scale_out_of(session.run.results);
        if (cases.is_model()) session.run.totals = weighted_totals(session.run.results);
      });
}

}  // namespace trainbench
