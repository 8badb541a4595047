#include <gmock/gmock.h>

#include "reports/formats/html/scale.h"
#include "reports/views/answers.h"
#include "reports/views/history.h"
#include "tests/reports/sample_runs.h"

namespace trainbench {
namespace {

TEST(Answers, NameTheWinnerOfEachWorkloadAndItsLead) {
  const std::vector<Answer> found = answers(run_of_day(
      1, {timed_row("gemm:a", "base", 8), timed_row("gemm:a", "fast", 1),
          timed_row("gemm:a", "next", 4), timed_row("gemm:b", "base", 8),
          timed_row("gemm:b", "fast", 4), timed_row("gemm:b", "next", 4),
          timed_row("ppo:a", "base", 1), timed_row("ppo:a", "fast", 1.001),
          timed_row("conv:a", "base", 2), untimed_row("conv:a", "fast", Status::wrong)}));
  ASSERT_EQ(found.size(), 3);
  EXPECT_EQ(found[0].topic, "GEMM on 1 thread");
  EXPECT_EQ(found[0].headline, "fast is fastest");
  EXPECT_EQ(found[0].detail,
            "fast has 2.00x (2.00 to 2.00) the speed of next over 2 cases, "
            "and 4.00x (4.00 to 4.00) that of base.");
  EXPECT_EQ(found[1].headline, "Too close to call: base, fast");
  EXPECT_EQ(found[2].headline, "base takes 2.00 s");
}

TEST(Headline, IsTheFailureOrTheWorstRegressionOrTheWinner) {
  SavedRun run = run_of_day(1, {timed_row("gemm:a", "old", 1), timed_row("gemm:a", "new", 1.1),
                                timed_row("gemm:b", "old", 1), timed_row("gemm:b", "new", 1.5),
                                timed_row("gemm:c", "old", 1), timed_row("gemm:c", "new", 0.5)});
  EXPECT_EQ(headline_of(run).text, "old is fastest in 2 of 3 cases");
  run.kind = "compare";
  EXPECT_THAT(headline_of(run), testing::FieldsAre("new is 50% slower",
                                                   "gemm:b, the worst of 2 slow-downs", "slower"));
  run.results.push_back(untimed_row("gemm:d", "new", Status::wrong));
  EXPECT_THAT(headline_of(run), testing::FieldsAre("new is wrong", "gemm:d", "wrong"));
}

SavedRun night_with_driver(int day, const std::string& version) {
  SavedRun run = run_of_day(day, {timed_row("gemm:a", "cuda", 1)});
  run.machine.host = fmt::format("runner-{}", day);
  run.backends = {
      {.name = "cuda", .worker_checksum = run.machine.host, .libraries = {{"driver", version}}}};
  return run;
}

TEST(History, MarksAnUpgradeAcrossARunWithoutThatBackEnd) {
  const std::vector runs{night_with_driver(1, "570"), night_with_driver(2, "570"),
                         run_of_day(3, {}), night_with_driver(4, "580")};
  const History history = history_of(runs);
  ASSERT_EQ(history.changes.size(), 1);
  EXPECT_EQ(history.changes[0].run, 3);
  EXPECT_THAT(history.changes[0].differences,
              testing::ElementsAre(testing::FieldsAre("cuda: driver", "570", "580")));
}

TEST(History, MarksANewKernelAcrossAFailure) {
  std::vector runs{night_with_driver(1, "570"),
                   run_of_day(2, {untimed_row("gemm:a", "cuda", Status::failed)}),
                   night_with_driver(3, "580")};
  runs[2].results[0].kernel = "tiled";
  const std::vector<HistoryPoint> points = history_of(runs).cases.at(0).lines.at(0).points;
  ASSERT_EQ(points.size(), 3);
  EXPECT_EQ(points[1].change, "");
  EXPECT_EQ(points[2].change, "kernel plain → tiled");
  runs[2].backends = runs[0].backends;
  EXPECT_EQ(history_of(runs).cases.at(0).lines.at(0).points.at(2).change, "");
}

TEST(History, KeepsMachinesApart) {
  std::vector runs{night_with_driver(1, "570"), night_with_driver(2, "580")};
  runs[1].machine.cpu = "Other CPU";
  const History history = history_of(runs);
  EXPECT_TRUE(history.changes.empty());
  EXPECT_EQ(history.cases.at(0).lines.at(1).name, "cuda on Other CPU");
}

TEST(Scale, HasAFewTicksWithinItForAnyValues) {
  for (const double low : {-1e300, 0.0, 1e-300, 3e-7, 0.97, 1.0}) {
    for (const double high : {low, 1.0, 1.03, 6.0, 42.0, 1e4, 1e300}) {
      for (const Scale& scale : {Scale::linear({low, high}), Scale::logarithmic({low, high})}) {
        ASSERT_THAT(scale.ticks.size(), testing::AllOf(testing::Ge(2), testing::Le(8)))
            << low << " to " << high;
        EXPECT_GE(scale.percent(scale.ticks.front()), 0);
        EXPECT_LT(scale.percent(scale.ticks.front()), scale.percent(scale.ticks[1]));
        EXPECT_LE(scale.percent(scale.ticks.back()), 100 + 1e-9);
      }
    }
  }
}

// No GPU is at hand in CI, so no real run has a crossover.
TEST(Html, ShadesTheCrossover) {
  SavedRun run = run_of_day(1, {});
  run.advice = Advice{.case_name = "ppo:a", .unit = "step"};
  for (const std::int64_t batch : {64, 256, 1024}) {
    const double gpu_seconds = 500.0 / batch;
    run.advice->sweep.push_back({.batch = batch, .backend = "cpu", .seconds = Estimate{1, 1, 1}});
    run.advice->sweep.push_back({.batch = batch,
                                 .backend = "gpu",
                                 .gpu = true,
                                 .seconds = Estimate{gpu_seconds, gpu_seconds, gpu_seconds}});
  }
  EXPECT_THAT(rendered("html", {run}), testing::Not(testing::HasSubstr("GPU ahead")));
  run.advice->crossover = {.gpu_wins = GpuWins::from_batch, .low = 256, .high = 1024};
  EXPECT_THAT(rendered("html", {run}), testing::HasSubstr("<rect x='50.00%' width='44.87%'"));
  EXPECT_THAT(rendered("html", {run}), testing::HasSubstr("GPU ahead from 1024"));
}

}  // namespace
}  // namespace trainbench
