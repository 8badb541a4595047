// Files as users saved them with a release. Every later version must open them whole, so they are
// never edited or made anew: a new schema gets a new folder.

#include <gmock/gmock.h>

#include <sstream>

#include "reports/formats/formats.h"
#include "tests/support/project.h"

namespace trainbench {
namespace {

std::filesystem::path stored(const std::string& name) {
  return source_folder() / "tests/stored/schema-1" / name;
}

void expect_kept(const nlohmann::json& before, const nlohmann::json& now) {
  const nlohmann::json values = now.flatten();
  const nlohmann::json old_values = before.flatten();
  for (const auto& [place, value] : old_values.items()) {
    if (!value.is_null() && place != "/schema") {
      EXPECT_EQ(values.value(place, nlohmann::json()), value) << place;
    }
  }
}

class StoredRun : public testing::TestWithParam<std::string> {};

TEST_P(StoredRun, OpensWholeAndRendersInEveryFormat) {
  const std::filesystem::path folder = stored(GetParam());
  expect_kept(nlohmann::json::parse(read_text(folder / "run.json")),
              run_bench({"report", folder, "--format", "json"}).json());
  for (const std::string& format : format_names()) {
    const BenchResult report = run_bench({"report", folder, "--format", format});
    EXPECT_EQ(report.exit_code, 0) << report.errors;
    EXPECT_THAT(report.output, Says("fused")) << format;
  }
}

// Users' scripts and dashboards read these. The files are what the release wrote, and its JSON is
// the stored run itself.
TEST_P(StoredRun, IsExportedByteForByteAsTheReleaseDid) {
  const std::filesystem::path folder = stored(GetParam());
  const auto exported = [&](const std::string& format) {
    return run_bench({"report", folder, "--format", format}).output;
  };
  EXPECT_EQ(exported("json"), read_text(folder / "run.json"));
  const auto released = [&](const std::string& format) {
    return read_text(source_folder() / "tests/stored/schema-1-exports" /
                     (GetParam() + '.' + format));
  };
  for (const std::string format : {"google-benchmark", "github-action", "bencher", "prometheus"}) {
    EXPECT_EQ(exported(format), released(format)) << format;
  }
  // Columns have been added after those of the release.
  std::istringstream before(released("csv"));
  std::istringstream now(exported("csv"));
  std::string line;
  for (std::string start; std::getline(before, start);) {
    ASSERT_TRUE(std::getline(now, line));
    EXPECT_THAT(line, testing::StartsWith(start + ','));
  }
  EXPECT_FALSE(std::getline(now, line)) << line;
}

INSTANTIATE_TEST_SUITE_P(, StoredRun,
                         testing::Values("run", "partial", "compare", "train", "advise"),
                         [](const auto& info) { return info.param; });

// They have sweeps, thread scaling, short names, energy from made-up counters, several advices, and
// whole models with their layers.
TEST(Stored, RunsWithLaterMembersOpenWhole) {
  for (const char* name :
       {"schema-1-sweeps/sweep", "schema-1-sweeps/advise", "schema-1-models/run"}) {
    const std::filesystem::path folder = source_folder() / "tests/stored" / name;
    expect_kept(nlohmann::json::parse(read_text(folder / "run.json")),
                run_bench({"report", folder.string(), "--format", "json"}).json());
    for (const std::string& format : format_names()) {
      EXPECT_THAT(run_bench({"report", folder.string(), "--format", format}).output, Says("fused"))
          << format;
    }
  }
}

TEST(Stored, RunGetsThePresetsKeysInItsCsv) {
  EXPECT_THAT(run_bench({"report", stored("run").string(), "--format", "csv"}).output,
              Says(",ppo,cartpole,,,,64,,,f32,resident,"));
}

TEST(Stored, RunIsASideOfAComparison) {
  const nlohmann::json compared =
      run_bench({"compare", stored("run"), stored("run"), "--format", "json"}).json();
  EXPECT_EQ(compared["comparisons"].at(0)["speedup"], 1);
}

TEST(Stored, CheckpointStillBalancesTheBall) {
  const BenchResult played =
      run_bench({"train", "--play", stored("checkpoint.safetensors"), "--format", "json"});
  EXPECT_GT(played.json()["results"].at(0)["score"], 90) << played.errors;
}

TEST(Stored, FactsOpenWhole) {
  for (const char* name :
       {"schema-1/facts.json", "schema-1-facts/python.json", "schema-1-facts/windows.json"}) {
    const std::filesystem::path file = source_folder() / "tests/stored" / name;
    expect_kept(
        nlohmann::json::parse(read_text(file)),
        run_bench({"doctor", "--facts", file.string(), "--format", "json"}).json()["facts"]);
  }
}

}  // namespace
}  // namespace trainbench
