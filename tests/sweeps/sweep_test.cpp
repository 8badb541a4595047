#include <gmock/gmock.h>

#include "bench/session/sweep_syntax.h"
#include "reports/statistics/thread_scaling.h"
#include "reports/views/answers.h"
#include "reports/views/sweep_views.h"
#include "tests/reports/sample_runs.h"
#include "tests/support/faulty.h"

namespace trainbench {
namespace {

using testing::ElementsAre;

std::vector<std::string> swept_spellings(const std::string& text) {
  std::vector<std::string> spellings;
  for (const SweptCase& swept : parse_swept_case(text)) spellings.push_back(spell(swept.counted));
  return spellings;
}

TEST(SweepSyntax, DoublesOrStepsAsFarAsItsEnd) {
  EXPECT_THAT(read_range("8..100"), ElementsAre(8, 16, 32, 64));
  EXPECT_THAT(read_range("0 .. 128 + 64"), ElementsAre(0, 64, 128));
  EXPECT_THAT(read_range("5..5"), ElementsAre(5));
  EXPECT_EQ(read_range("1..2147483647").back(), 1 << 30);
  EXPECT_EQ(read_range("1..256+1").size(), max_sweep_cases);
  EXPECT_THAT(swept_spellings("GEMM: M=1..2, n=3, k=4..6+2 count=7"),
              ElementsAre("gemm:m=1,n=3,k=4 count=7", "gemm:m=1,n=3,k=6 count=7",
                          "gemm:m=2,n=3,k=4 count=7", "gemm:m=2,n=3,k=6 count=7"));
  EXPECT_THAT(swept_spellings("ppo:3dball,batch=64..128"),
              ElementsAre("ppo:3dball", "ppo:3dball,batch=128"));
}

TEST(SweepSyntax, NamesWhatIsWrong) {
  for (const auto& [keys, cause] :
       std::map<std::string, std::string>{{"m=8..4,n=1", "smaller end"},
                                          {"m=0..4,n=1", "cannot be doubled"},
                                          {"m=1..4+0,n=1", "at least 1"},
                                          {"m=1...4,n=1", "expected whole numbers"},
                                          {"m=1..,n=1", "expected whole numbers"},
                                          {"m=0.5..2,n=1", "expected whole numbers"},
                                          {"m=1..8*2,n=1", "expected whole numbers"},
                                          {"m=1..3000000000,n=1", "from 0 to"},
                                          {"m=1..257+1,n=1", "at most 256 cases"},
                                          {"m=1..17+1,n=1..16+1", "at most 256 cases"},
                                          {"m=1..2,m=3,n=1", "given twice"},
                                          {"m=1,n=1,count=1..4", "count is '1..4'"}}) {
    const std::string text = "gemm:k=1," + keys;
    EXPECT_THAT(message_of([&] { parse_swept_case(text); }), Says(cause)) << keys;
  }
}

TEST(SweepSyntax, LeavesAModelsPathsAndListsAlone) {
  const TemporaryFolder folder;
  write_atomically(folder.path() / "a=1..2.py", "");
  const std::string start = (folder.path() / "a=1..2.py").string() + ":make,from=../w,sizes=[1,2],";
  EXPECT_EQ(expand_swept_model(start + "Depth=2").size(), 1);
  const std::vector<SweptText> texts = expand_swept_model(start + "Depth=2..4");
  ASSERT_EQ(texts.size(), 2);
  EXPECT_EQ(texts[1].text, start + "Depth=4");
  EXPECT_EQ(texts[1].values, (SweptValues{{"Depth", 4}}));
}

// `steady` takes 1 s at every m.
SavedRun sweep_against(const std::vector<double>& seconds) {
  Sweep sweep{"gemm:m=1..16", "m"};
  std::vector<Result> rows;
  for (const double other : seconds) {
    sweep.values.push_back(std::int64_t{1} << sweep.values.size());
    sweep.cases.push_back(fmt::format("gemm:m={}", sweep.values.back()));
    rows.push_back(timed_row(sweep.cases.back(), "steady", 1));
    rows.push_back(timed_row(sweep.cases.back(), "other", other));
  }
  SavedRun run = run_of_day(1, rows);
  run.sweeps = {sweep};
  return run;
}

TEST(SweepCurve, ChangesItsLeaderOnlyForAClearLead) {
  const SavedRun crossing = sweep_against({2, 1.5, 0.999, 1.001, 0.5});
  EXPECT_EQ(headline_of(crossing).text, "steady leads up to m=8, and other from m=16");
  EXPECT_EQ(sweep_curves(crossing).at(0).leads.at(1).beaten_at, 2);
  EXPECT_THAT(rendered("html", {crossing}), Says("other takes the lead in the shaded stretch"));
  EXPECT_EQ(headline_of(sweep_against({1.001, 0.999, 0.5, 1.001})).text,
            "other is fastest or tied at every m");
}

TEST(ThreadScaling, IsAgainstTheFewestThreadsAndNotOfGpus) {
  std::vector<Result> rows;
  for (const auto& [threads, seconds] : {std::pair{8, 2.0}, {2, 6.0}, {4, 4.0}}) {
    for (const char* backend : {"cpu", "gpu"}) {
      rows.emplace_back(timed_row("gemm:m=1", backend, seconds)).key.threads = threads;
    }
  }
  SavedRun run = run_of_day(1, rows);
  run.backends = {{.name = "gpu", .details = {{"device", "Made-up"}}}};
  run.thread_scaling = thread_scaling_of(run);
  ASSERT_EQ(run.thread_scaling.size(), 2);
  EXPECT_THAT(rendered("table", {run}), testing::AllOf(Says("cpu 8 2 3.00x (3.00 to 3.00) 75%"),
                                                       Says("cpu 4 2 1.50x (1.50 to 1.50) 75%")));
  EXPECT_THAT(rendered("html", {run}), Says("in proportion"));
  EXPECT_THAT(rendered("prometheus", {run}), Says(R"(threads="8",workload="gemm"} 0.75)"));
}

TEST(SweepCommand, RecordsEachLineInEachPrecisionAndSkipsWhatOutgrowsTheMemory) {
  const BenchResult run = run_bench({"verify", "--backend", faulty("none"), "--threads", "1",
                                     "--case", "gemm:m=1..2,n=2..8,k=3", "--math", "f32,bf16",
                                     "--filter", "m=2", "--format", "json"});
  const nlohmann::json sweeps = run.json().at("sweeps");
  ASSERT_EQ(sweeps.size(), 2);
  EXPECT_EQ(sweeps[1],
            nlohmann::json::parse(R"({"name": "gemm:m=2,n=2..8,k=3,math=bf16", "key": "n",
      "values": [2, 4, 8], "cases": ["gemm:m=2,n=2,k=3,math=bf16", "gemm:m=2,n=4,k=3,math=bf16",
      "gemm:m=2,n=8,k=3,math=bf16"]})"));

  const BenchResult large = run_bench({"verify", "--backend", faulty("none"), "--threads", "1",
                                       "--case", "gemm:m=1..2000000001+2000000000,n=9999,k=1"});
  EXPECT_EQ(large.exit_code, 0) << large.errors;
  EXPECT_THAT(large.output, Says("1 ok, 0 wrong, 0 failed, 1 skipped"));
}

}  // namespace
}  // namespace trainbench
