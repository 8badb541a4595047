#include <gmock/gmock.h>

#include "reports/run/brief_run.h"
#include "reports/run/run_json.h"
#include "tests/reports/sample_runs.h"
#include "tests/support/project.h"

namespace trainbench {
namespace {

using testing::AllOf;
using testing::Not;

class Nightly : public testing::Test {
 protected:
  Nightly() {
    tonight.machine = {.host = "lab", .cpu = "Some CPU", .cores = 2};
    tonight.backends = {{.name = "onednn", .libraries = {{"oneDNN", "3.1"}}}, {.name = "fused"}};
    tonight.results = {timed_row("gemm:m=3,n=4,k=5", "onednn", 1),
                       timed_row("gemm:m=3,n=4,k=5", "fused", 1),
                       untimed_row("gemm:m=3,n=4,k=5", "cuda", Status::skipped)};
  }

  std::filesystem::path run_file(int night) const {
    return runs / fmt::format("night-{}", night) / "run.json";
  }

  // The factors are of the times of every back end, and of the probe.
  void add(int count, double factor = 1, double probe = 1) {
    for (int i = 0; i < count; ++i) {
      SavedRun run = tonight;
      run.id = fmt::format("night-{}", ++nights);
      run.started = fmt::format("2026-{:02}-{:02}T02:00:00Z", 1 + nights / 28, 1 + nights % 28);
      run.ceilings = {{1, "avx2", 2e6 / probe}};
      for (Result& row : run.results) {
        if (!row.seconds) continue;
        const double seconds = row.seconds->value * factor * (1 + 0.005 * (nights % 3 - 1));
        row.seconds = {seconds, 0.99 * seconds, 1.01 * seconds};
        row.peak_fraction = 0.5 * probe / seconds;
      }
      create_directories(run_file(nights).parent_path());
      write_atomically(run_file(nights), json_text(run_json(run)));
    }
  }

  BenchResult history(std::vector<std::string> more = {}) const {
    more.insert(more.begin(), {"history", runs, "--gate"});
    return run_bench(more);
  }
  nlohmann::json judged() const { return history({"--format", "json"}).json(); }
  int gate() const { return history().exit_code; }

  TemporaryFolder folder;
  std::filesystem::path runs = folder.path() / "runs";
  SavedRun tonight;
  int nights = 0;
};

TEST_F(Nightly, NeedsTenEarlierRuns) {
  add(10);
  EXPECT_EQ(gate(), 5);
  EXPECT_THAT(history().output, Says("too few runs: 9 of the 10"));
  EXPECT_EQ(run_bench({"history", runs}).exit_code, 0);
  add(1);
  EXPECT_EQ(gate(), 0);
  EXPECT_EQ(judged()["series"].size(), 2U);
}

TEST_F(Nightly, DatesAStepAndIsRedUntilItRecovers) {
  add(10);
  tonight.backends[0].libraries[0].version = "3.2";
  tonight.results[0].seconds->value = 1.2;
  add(1);
  EXPECT_EQ(gate(), 1);
  add(20);
  const nlohmann::json changes = judged()["changes"];
  ASSERT_EQ(changes.size(), 1U);
  EXPECT_EQ(changes[0]["backend"], "onednn");
  EXPECT_EQ(changes[0]["since"], "night-11");
  EXPECT_NEAR(changes[0]["ratio"], 1.2, 0.01);
  EXPECT_EQ(changes[0]["differences"].at(0)["candidate"], "3.2");
  tonight.results[0].seconds->value = 1.1;
  add(3);
  EXPECT_EQ(gate(), 1);
  tonight.results[0].seconds->value = 1;
  add(1);
  EXPECT_EQ(gate(), 0);
  EXPECT_EQ(judged()["recovered"].at(1)["since"], "night-11");
}

TEST_F(Nightly, LetsAProbeExcuseItsShareAndNoMore) {
  add(12);
  add(2, 1.4, 1.4);
  add(2, 1, 0.7);
  EXPECT_EQ(judged()["changes"].size(), 0U);
  add(5);
  add(1, 1.5, 1.2);
  EXPECT_EQ(gate(), 1);
  EXPECT_EQ(judged()["changes"].size(), 2U);
  EXPECT_NEAR(judged()["changes"][0]["software_ratio"], 1.25, 0.02);
}

TEST_F(Nightly, KeepsAGainButNotOneLuckyNight) {
  add(12);
  add(1, 0.7);
  add(2);
  EXPECT_EQ(gate(), 0);
  add(4, 0.7);
  EXPECT_EQ(judged()["changes"].at(0)["verdict"], "faster");
  add(1);
  EXPECT_EQ(gate(), 1);
}

TEST_F(Nightly, AcceptsOnlyWhatIsThereAndNamed) {
  add(10);
  add(1, 1.3);
  const std::string run = read_text(run_file(11));
  EXPECT_EQ(history({"--accept", "--filter", "fused"}).exit_code, 0);
  EXPECT_EQ(gate(), 1);
  EXPECT_EQ(history({"--accept"}).exit_code, 0);
  EXPECT_THAT(history({"--accept"}).errors, Says("Nothing to accept"));
  EXPECT_EQ(read_text(run_file(11)), run);
  add(5, 1.3);
  EXPECT_EQ(judged()["changes"].at(0)["accepted"], true);
  remove_all(run_file(11).parent_path());
  add(1, 1.6);
  EXPECT_EQ(judged()["changes"].at(0)["since"], "night-17");
  EXPECT_EQ(gate(), 1);
}

TEST_F(Nightly, StaysAcceptedWhenTheStepsFirstRunIsRemoved) {
  add(10);
  add(1, 1.3);
  history({"--accept"});
  add(3, 1.3);
  remove_all(run_file(11).parent_path());
  EXPECT_EQ(gate(), 0);
}

TEST_F(Nightly, ReadsTheStoredAcceptancesAndKeepsNotes) {
  add(10);
  tonight.results.erase(tonight.results.begin() + 1);
  add(2, 1.3);
  EXPECT_EQ(gate(), 1);
  std::string text = read_text(source_folder() / "tests/stored/schema-1/accepted.json");
  text.replace(text.find("Some CPU") + 4, 1, "\xC2\xA0");
  write_atomically(runs / "accepted.json",
                   "\xEF\xBB\xBF" + text.insert(1, "\r\n\"why\": \"a fix\","));
  EXPECT_EQ(gate(), 0);
  add(1, 2);
  EXPECT_EQ(history({"--accept"}).exit_code, 0);
  EXPECT_THAT(read_text(runs / "accepted.json"), Says("a fix"));

  write_atomically(runs / "accepted.json", "{\"schema\": 1, ");
  EXPECT_EQ(history({"--accept"}).exit_code, 2);
  EXPECT_EQ(read_text(runs / "accepted.json"), "{\"schema\": 1, ");
}

TEST_F(Nightly, IsNeverGreenForASeriesThatVanishedOrIsWrong) {
  add(11);
  tonight.results[1] = untimed_row("gemm:m=3,n=4,k=5", "fused", Status::wrong);
  add(1);
  EXPECT_EQ(history({"--accept"}).exit_code, 3);
  tonight.results[1].status = Status::skipped;
  add(3);
  EXPECT_EQ(gate(), 5);
  EXPECT_EQ(history({"--accept"}).exit_code, 0);
  tonight.results[1] = timed_row("gemm:m=3,n=4,k=5", "fused", 1);
  add(1);
  tonight.results.resize(1);
  add(1);
  EXPECT_EQ(gate(), 5);
}

TEST_F(Nightly, StartsANewBaselineForOtherWorkOrAnotherMachine) {
  add(11);
  tonight.results[0].revision = 2;
  tonight.results[0].seconds->value = 2;
  tonight.results.push_back(timed_row("ppo:3dball", "fused", 1));
  add(1);
  EXPECT_EQ(gate(), 0);
  EXPECT_THAT(history().output, AllOf(Says("a new revision"), Says("a new series")));
  tonight.machine.cpu = "Other CPU";
  add(1, 3);
  EXPECT_THAT(history().output, Says("Outcome: learning. nothing was judged; another machine"));
  tonight.machine.cpu = "Some CPU";
  add(1, 3);
  EXPECT_EQ(gate(), 1);
}

TEST_F(Nightly, NamesAnUnreadableRunAndDoesNotPassForTheNewest) {
  add(13);
  write_atomically(run_file(2), "[[");
  EXPECT_EQ(gate(), 0);
  EXPECT_THAT(history().errors, Says("night-2/run.json"));
  for (const std::size_t bytes : {600, 0}) {
    resize_file(run_file(13), bytes);
    EXPECT_EQ(gate(), 5) << bytes;
  }
}

TEST_F(Nightly, PagesLeadWithWhatChangedAndKeepTextAsText) {
  add(10);
  tonight.labels["commit"] = "<script>|@me";
  add(1, 1.5);
  for (const char* format : {"table", "markdown", "html"}) {
    const std::string page = history({"--format", format}).output;
    EXPECT_LT(page.find("What changed"), page.find("label commit")) << format;
    EXPECT_LT(page.find("label commit"), page.find("Every series")) << format;
  }
  EXPECT_THAT(history({"--format", "html"}).output, Not(Says("<script>|")));
  EXPECT_THAT(history({"--format", "markdown"}).output, Says("`<script>\\|@me`"));
}

TEST_F(Nightly, RecipeForgivesOnlyTheFirstNights) {
  const std::string page = read_text(source_folder() / "docs/dashboards.md");
  const std::size_t begin = page.find("run: |", page.find("name: Judge")) + 6;
  create_directory(folder.path() / "scripts");
  create_symlink(build_folder() / "bin/bench", folder.path() / "scripts/bench");
  const auto night = [&](int count, double factor) {
    add(count, factor);
    const Command step{{"/usr/bin/env", "--chdir", folder.path(), "GITHUB_STEP_SUMMARY=summary",
                        "bash", "-ec", page.substr(begin, page.find("```", begin) - begin)}};
    return run_command(step, 60).exit_code;
  };
  EXPECT_EQ(night(1, 1), 0);
  EXPECT_EQ(night(10, 1), 0);
  EXPECT_NE(night(1, 1.5), 0);
  tonight.results.resize(1);
  EXPECT_NE(night(1, 1), 0);
}

TEST(BriefRun, IsTheRunWithoutItsSamples) {
  const TemporaryFolder folder;
  SavedRun run = read_run(source_folder() / "tests/stored/schema-1/run");
  run.labels = {{"samples", "\"samples\": [\\"}};
  write_atomically(folder.path() / "run.json", json_text(run_json(run)));
  run.comparisons.clear();
  for (auto* rows : {&run.results, &run.stand_ins}) {
    for (Result& row : *rows) row.samples.clear();
  }
  EXPECT_EQ(run_json(read_brief_run(folder.path() / "run.json")), run_json(run));
}

}  // namespace
}  // namespace trainbench
