// Every back end that this machine can run, through `bench verify`.

#include <gmock/gmock.h>

#include "tests/support/odd_cases.h"
#include "tests/support/project.h"

namespace trainbench {
namespace {

void expect_all_right(std::vector<std::string> arguments, std::size_t cases) {
  arguments.insert(arguments.begin(), {"verify", "--backend", "all", "--format", "json"});
  const BenchResult verified = run_bench(arguments);
  ASSERT_FALSE(verified.output.empty()) << verified.errors;
  const nlohmann::json run = verified.json();
  std::size_t baseline_rows = 0;
  for (const auto& row : run["results"]) {
    EXPECT_THAT(row["status"].get<std::string>(), testing::AnyOf("ok", "skipped")) << row;
    if (row["backend"] == "eigen-generic" && row["status"] == "ok") ++baseline_rows;
  }
  EXPECT_GE(baseline_rows, cases);
  EXPECT_EQ(verified.exit_code, 0);
}

TEST(Backends, MatchPyTorchVectors) {
  std::vector<std::string> arguments{"--threads", "1,2", "--vectors"};
  for (const auto& path : vector_files()) arguments.push_back(path);
  expect_all_right(arguments, 2 * vector_files().size());
}

TEST(Backends, FailWhenAnExpectedValueIsAltered) {
  const TemporaryFolder folder;
  std::vector<std::string> arguments{"verify", "--format", "json", "--vectors"};
  for (const auto& path : vector_files()) {
    nlohmann::json file = nlohmann::json::parse(read_text(path));
    nlohmann::json& value = file["expected"].back()["data"][0];
    value = value.get<double>() + 0.01;
    arguments.push_back(folder.path() / path.filename());
    write_atomically(arguments.back(), file.dump());
  }
  const BenchResult verified = run_bench(arguments);
  EXPECT_EQ(verified.exit_code, 3);
  const nlohmann::json run = verified.json();
  for (const auto& row : run["results"]) EXPECT_NE(row["status"], "ok") << row;
}

class OddShapes : public testing::TestWithParam<int> {};

TEST_P(OddShapes, AreRightOnEveryBackend) {
  const std::array draws{odd_gemm, odd_conv, odd_ppo};
  Random random(2024);
  // Three threads also on two cores: work must divide unevenly too.
  std::vector<std::string> arguments{"--threads", "1,3"};
  for (int i = 0; i < 40; ++i) {
    arguments.insert(arguments.end(), {"--case", draws[GetParam()](random)});
  }
  expect_all_right(arguments, 70);
}

INSTANTIATE_TEST_SUITE_P(, OddShapes, testing::Range(0, 3));

TEST(Backends, AreRightOnIllConditionedPpo) {
  for (const char* seed : {"4", "6"}) {
    expect_all_right({"--seed", seed, "--threads", "1", "--case",
                      "ppo:obs=2,act=259,hidden=3,batch=5,updates=1,entropy_coef=0.01", "--case",
                      "ppo:3dball,adam_eps=1e-8", "--case", "ppo:halfcheetah,lr=1e-6"},
                     3);
  }
}

TEST(Backends, AreRightOnTheDefaultSuite) { expect_all_right({"--seed", "7"}, 12); }

}  // namespace
}  // namespace trainbench
