#include "reports/views/short_names.h"

#include <gmock/gmock.h>

#include "tests/reports/sample_runs.h"
#include "tests/support/faulty.h"

namespace trainbench {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(ShortNames, ReplaceOnlyWholeNames) {
  const ShortNames names{{"torch", "a"}, {"torch@/x", "b"}};
  EXPECT_EQ(
      with_short_names("torch, torch@/x and torch@/x/y; gemm:m=1/threads=1/torch: torch.", names),
      "a, b and torch@/x/y; gemm:m=1/threads=1/a: a.");
  const std::string others = "torch-cuda pytorch custom:torch torch.py /opt/torch/lib torch+A=1";
  EXPECT_EQ(with_short_names(others, names), others);
}

TEST(ShortNames, NeverJoinTwoSeries) {
  std::vector runs{run_of_day(1, {timed_row("a", "torch@1", 1), timed_row("a", "fused", 1)}),
                   run_of_day(2, {timed_row("a", "torch@2", 1), timed_row("a", "fused@x", 1)})};
  runs[0].short_names = {{"torch@1", "new"}};
  runs[1].short_names = {{"torch@2", "new"}, {"fused@x", "fused"}};
  EXPECT_EQ(short_names_of(runs), (ShortNames{{"torch@2", "new"}}));
}

BenchResult run_named(std::vector<std::string> arguments) {
  arguments.insert(arguments.end(),
                   {"--name", "old=" + faulty("one,two"), "--name", "new=" + faulty("none"),
                    "--case", tiny_gemm, "--time", "0.01", "--threads", "1"});
  return run_bench(arguments);
}

TEST(NameOption, ChoosesBackEndsAndIsForPeopleAlone) {
  const TemporaryFolder folder;
  const std::string saved = (folder.path() / "run").string();
  const BenchResult run = run_named({"--out", saved});
  ASSERT_EQ(run.exit_code, 0) << run.errors;
  EXPECT_THAT(run.output.substr(0, run.output.find("new is ")), Not(HasSubstr("faulty")));
  EXPECT_THAT(run.output, Says("old is " + faulty("one,two")));
  const nlohmann::json json = run_bench({"report", saved, "--format", "json"}).json();
  EXPECT_EQ(json["results"].size(), 2);
  EXPECT_EQ(json["results"][0]["backend"], faulty("one,two"));
  EXPECT_EQ(json["short_names"][faulty("none")], "new");
  EXPECT_THAT(run_bench({"report", saved, "--format", "bencher"}).output, Not(Says("/old")));
  EXPECT_THAT(run_bench({"report", saved, "--name", "newer=" + faulty("none")}).output,
              Says("newer is "));
  EXPECT_THAT(run_bench({"history", folder.path().string(), "--filter", "old"}).output,
              testing::AllOf(Says("threads=1/old"), Not(Says("threads=1/new"))));

  EXPECT_EQ(run_named({"--backend", "new,old", "--format", "json"}).json()["results"][0]["backend"],
            faulty("none"));
  EXPECT_THAT(run_named({"compare", "old", "new"}).output, Says("baseline: old candidate: new"));
}

TEST(NameOption, NamesWhatIsWrong) {
  for (const auto& [arguments, cause] :
       std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{"--name", "x"}, "expected SHORT=BACKEND"},
           {{"--name", std::string(65, 'x') + "=fused"}, "at most 64 bytes"},
           {{"--name", "old=fused"}, "'old' names two back ends"},
           {{"--name", "third=" + faulty("none")}, "is given two names"},
           {{"--backend", "old"}, "--name: unknown back end"},
           {{"--backend", "old,new,eigen-generic,fused", "--name", "fused=eigen-generic"},
            "'fused' is another back end"}}) {
    const BenchResult refused = run_named(arguments);
    EXPECT_EQ(refused.exit_code, 2);
    EXPECT_THAT(refused.errors, Says(cause));
  }
}

}  // namespace
}  // namespace trainbench
