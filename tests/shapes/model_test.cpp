// Weighted totals, and --shapes through the commands.

#include "bench/measure/estimate.h"
#include "reports/formats/formats.h"
#include "reports/statistics/statistics.h"
#include "reports/statistics/totals.h"
#include "tests/shapes/imports.h"

namespace trainbench {
namespace {

// Two generations, 10% above and below `seconds`; without a time if that is 0.
Result counted_row(const std::string& layer, Index count, const std::string& backend,
                   double seconds) {
  Result row{.key = {layer}, .backend = backend, .count = count, .flops = 1e9};
  if (seconds == 0) return row;
  row.samples = {{seconds * 1.1}, {seconds / 1.1}};
  row.seconds = mean_of(log_medians(row.samples)).estimate();
  return row;
}

TEST(Totals, WeighEachCaseByItsCount) {
  trainbench::Run run;
  run.results = {counted_row("a", 1, "partial", 1), counted_row("a", 1, "slow", 4),
                 counted_row("a", 1, "fast", 1),    counted_row("b", 9, "partial", 0),
                 counted_row("b", 9, "slow", 2),    counted_row("b", 9, "fast", 1),
                 counted_row("c", 5, "partial", 0), counted_row("c", 5, "slow", 0),
                 counted_row("c", 5, "fast", 0)};
  run.totals = weighted_totals(run.results);
  ASSERT_EQ(run.totals.size(), 3U);
  EXPECT_FALSE(run.totals[0].seconds);
  EXPECT_EQ(run.totals[0].cases_missing, 1);
  EXPECT_NEAR(run.totals[1].seconds->value, 22, 1e-9);
  const Total& fast = run.totals[2];
  EXPECT_EQ(fast.flops, 10e9);
  EXPECT_EQ(fast.baseline, "slow");
  // The generations move both back ends and both cases alike: the ratio is exact, the sum is not.
  EXPECT_NEAR(fast.speedup->low, 2.2, 1e-9);
  EXPECT_NEAR(fast.speedup->high, 2.2, 1e-9);
  EXPECT_NEAR(fast.seconds->high, 10 * run.results[2].seconds->high, 1e-9);
  ASSERT_EQ(fast.dominant.size(), 1U);
  EXPECT_NEAR(fast.dominant[0].share, 0.9, 1e-9);
  EXPECT_THAT(render_table(run), AllOf(HasSubstr("without 1 case that no back end timed"),
                                       HasSubstr("no total"), HasSubstr("b (9 times)")));
}

nlohmann::json listed(Lines arguments) {
  arguments.insert(arguments.begin(), {"list", "--format", "json"});
  return run_bench(arguments).json();
}

TEST(ShapesOption, TheListOfAnImportReadsBackTheSame) {
  const TemporaryFolder folder;
  const std::string saved = folder.path() / "saved";
  const std::string file = sample_path("network.benchdnn");
  const std::string text = run_bench({"list", "--shapes", file}).output;
  EXPECT_THAT(text, Says("network.benchdnn:8: a 3-D convolution"));
  write_atomically(saved, text);
  const nlohmann::json list = listed({"--shapes", file});
  EXPECT_EQ(list["cases"].size(), 9U);
  EXPECT_EQ(list["skipped"][1]["line"], 9);
  EXPECT_EQ(listed({"--shapes", saved})["cases"], list["cases"]);
}

TEST(ShapesOption, FiltersCutByNameSpellingAndSize) {
  const std::string file = sample_path("layers.csv");
  EXPECT_EQ(listed({"--filter", "HEAD", "--shapes", file})["cases"].size(), 1U);
  EXPECT_EQ(listed({"--suite", "allreduce", "--filter", "9155"})["cases"].size(), 1U);  // no FLOPs
  EXPECT_EQ(listed({"--shapes", file, "--filter", "k=48", "--filter", "head"})["cases"].size(), 2U);
  EXPECT_EQ(listed({"--shapes", sample_path("deepbench-gemm.csv"), "--max-gflop", "1"})["cases"],
            listed({"--suite", "deepbench-small"})["cases"]);
}

TEST(ShapesOption, BadUseIsExitTwo) {
  const TemporaryFolder folder;
  const std::string only_skipped = folder.path() / "volume";
  write_atomically(only_skipped, "ic1id2oc1kd1");
  const std::pair<Lines, std::string> examples[] = {
      {{"list", "--shapes", "absent.csv"}, "cannot read absent.csv: No such file"},
      {{"list", "--shapes", folder.path()}, "Is a directory"},
      {{"list", "--shapes", sample_path("trainer.yaml"), "--obs", "3"}, "--obs and --act"},
      {{"list", "--case", "ppo:3dball", "--obs", "3"}, "go with --shapes"},
      {{"list", "--filter", "nothing"}, "--filter keeps none"},
      {{"verify", "--shapes", only_skipped}, "no case is left to run"},
  };
  for (const auto& [arguments, message] : examples) {
    const BenchResult result = run_bench(arguments);
    EXPECT_EQ(result.exit_code, 2) << message;
    EXPECT_THAT(result.errors, Says(message));
  }
}

TEST(ShapesOption, ARunSavesItsTotalAndItsSkippedLines) {
  const TemporaryFolder folder;
  const std::string file = folder.path() / "model";
  write_atomically(file, "8x8:8x8n\"wide*3\" 4x4:4x4\nic1id2oc1kd1");
  const BenchResult result =
      run_bench({"--shapes", file, "--backend", "eigen-generic", "--time", "0.01", "--format",
                 "json", "--out", folder.path() / "run"});
  ASSERT_EQ(result.exit_code, 0) << result.errors;
  EXPECT_THAT(result.errors, Says("model:2:"));
  const nlohmann::json run = result.json();
  EXPECT_TRUE(run["totals"][0].at("covered").is_null());
  const auto seconds = [&](int row) { return run["results"][row]["seconds"].get<double>(); };
  EXPECT_NEAR(run["totals"][0]["seconds"].get<double>() / (3 * seconds(0) + seconds(1)), 1, 1e-9);
  EXPECT_THAT(run_bench({"report", folder.path() / "run"}).output,
              testing::AllOf(Says("Sum of the products and convolutions"), Says("(wide, 3 times)"),
                             Says("model:2: a 3-D convolution")));
}

TEST(LongRun, IsAnnouncedOnlyFromAMinuteOn) {
  EXPECT_EQ(long_run_notice(59, 12, true), "");
  EXPECT_THAT(long_run_notice(600, 12, true), HasSubstr("12 cases should take about 10 min"));
}

}  // namespace
}  // namespace trainbench
