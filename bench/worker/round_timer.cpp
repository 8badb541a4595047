#include "bench/worker/round_timer.h"

#include <benchmark/benchmark.h>

namespace trainbench {
namespace {

class SpanReporter : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    seconds = runs.at(0).real_accumulated_time;
  }

  double seconds = 0;
};

}  // namespace

double time_round(Plan& plan, Index runs) {
  std::exception_ptr failure;
  const auto body = [&](benchmark::State& state) {
    // One batch, so that the wait lies inside the timed span.
    while (state.KeepRunningBatch(state.max_iterations)) {
      try {
        plan.begin_span();
        for (Index run = 0; run < runs; ++run) plan.run();
        plan.wait();
      } catch (...) {
        failure = std::current_exception();
      }
    }
  };
  benchmark::ClearRegisteredBenchmarks();
  benchmark::RegisterBenchmark("round", body)->Iterations(runs)->Repetitions(1)->UseRealTime();
  SpanReporter reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter, "all");
  if (failure) std::rethrow_exception(failure);
  return reporter.seconds;
}

}  // namespace trainbench
