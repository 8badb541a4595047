// Every back end that this machine can run, through `bench verify`.

#include <gmock/gmock.h>
#include <gtest/gtest-spi.h>

#include "tests/support/odd_cases.h"
#include "tests/support/project.h"
#include "tests/support/required_support.h"
#include "workloads/case/workload_list.h"

namespace trainbench {
namespace {

void expect_all_right(std::vector<std::string> arguments, std::ptrdiff_t cases) {
  arguments.insert(arguments.begin(), {"verify", "--backend", "all", "--format", "json"});
  const BenchResult verified = run_bench(arguments);
  ASSERT_FALSE(verified.output.empty()) << verified.errors;
  const nlohmann::json run = verified.json();
  expect_right_where_required(run);
  // A back end that cannot run still has its rows, so none can drop out of `all` unseen.
  for (const char* backend :
       {"eigen-generic", "eigen-avx2", "eigen-avx512", "onednn", "cuda", "cuda-graph", "fused"}) {
    const auto is_its = [&](const nlohmann::json& row) { return row["backend"] == backend; };
    EXPECT_GE(std::ranges::count_if(run["results"], is_its), cases) << backend;
  }
  EXPECT_EQ(verified.exit_code, 0);
}

// So that a new workload is tested as soon as it is registered: 8 for each key without a default.
std::string small_case(Problem blank) {
  const std::map<std::string, std::string> chosen{{"conv", "conv:n=2,c=8,h=6,w=6,k=8,r=3,s=3"},
                                                  {"ppo", "ppo:cartpole,updates=1"},
                                                  {"model", "ppo:atari,batch=4,size=36"}};
  const std::string workload(workload_name({blank}));
  if (chosen.contains(workload)) return chosen.at(workload);
  std::string text = workload + ':';
  for (const Field& field : std::visit([](auto& it) { return it.fields(); }, blank)) {
    if (field.spell().empty()) text += field.key + "=8,";
  }
  return text;
}

TEST(Backends, RunEachWorkloadInEachPrecisionThatTheyMust) {
  std::vector<std::string> arguments{"--threads", "1"};
  const std::vector<Problem> workloads = blank_problems();
  for (const Problem& blank : workloads) {
    for (const char* math : {"f32", "tf32", "bf16", "f16"}) {
      arguments.insert(arguments.end(), {"--case", small_case(blank) + ",math=" + math});
    }
  }
  expect_all_right(arguments, 4 * std::ssize(workloads));
}

TEST(RequiredSupport, RefusesASkipThatItDoesNotAllowAndARowThatItDoesNotKnow) {
  const auto check = [](const char* backend, const char* the_case, int ranks, const char* status) {
    const nlohmann::json row{{"backend", backend},
                             {"case", the_case},
                             {"ranks", ranks},
                             {"status", status},
                             {"reason", "none"}};
    expect_required_support({{"results", nlohmann::json::array({row})}});
  };
  EXPECT_NONFATAL_FAILURE(check("torch@.venv", "conv:n=1", 1, "skipped"), "must run conv:n=1");
  EXPECT_NONFATAL_FAILURE(check("fused", "gemm:m=1,math=tf32", 1, "ok"), "add that to the table");
  check("torch", "conv:n=1,math=tf32,data=host", 1, "skipped");
  check("torch", "ppo:cartpole", 2, "skipped");
}

TEST(Backends, MatchPyTorchVectors) {
  std::vector<std::string> arguments{"--threads", "1,2", "--vectors"};
  for (const auto& path : vector_files()) arguments.push_back(path);
  expect_all_right(arguments, 2 * std::ssize(vector_files()));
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
  expect_required_support(run);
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
