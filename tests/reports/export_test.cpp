#include <gmock/gmock.h>

#include <set>

#include "reports/statistics/series.h"
#include "tests/reports/sample_runs.h"
#include "tests/support/project.h"
#include "tests/support/property.h"

namespace trainbench {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(SeriesName, NeverChanges) {
  EXPECT_EQ(series_name({"gemm:m=2,n=4,k=8", 2}, "onednn"), "gemm:m=2,n=4,k=8/threads=2/onednn");
  EXPECT_EQ(series_name({"ppo:walker", 1, 4, "weak", "cold", 1}, "cuda@../new"),
            "ppo:walker/threads=1/ranks=4/scaling=weak/cache=cold/device=1/cuda@../new");
  Result row = timed_row("train:3dball", "fused", 3);
  row.training = Training{.seed = 7};
  EXPECT_EQ(series_name(row), "train:3dball/threads=1/seed=7/fused");
}

TEST(SeriesName, DiffersWheneverTheKeyOrBackEndDoes) {
  std::set<std::string> names;
  for (int bits = 0; bits < 128; ++bits) {
    const auto bit = [bits](int place) { return bits >> place & 1; };
    names.insert(series_name({bit(0) ? "ppo:a" : "ppo:b", 1 + bit(1), 1 + bit(2),
                              bit(3) ? "weak" : "strong", bit(4) ? "cold" : "warm", bit(5)},
                             bit(6) ? "onednn@/ranks=2/onednn" : "onednn"));
  }
  EXPECT_EQ(names.size(), 128);
}

TEST(Exports, GiveTimesInTheConsumersUnits) {
  const std::vector runs{run_of_day(1, {timed_row("ppo:a", "one", 0.5)})};
  EXPECT_EQ(Json::parse(rendered("bencher", runs)), Json::parse(R"({"ppo:a/threads=1/one":
      {"latency": {"value": 5e8, "lower_value": 4.95e8, "upper_value": 5.05e8}}})"));
  EXPECT_EQ(Json::parse(rendered("github-action", runs)), Json::parse(R"([
      {"name": "ppo:a/threads=1/one", "value": 5e8, "unit": "ns", "range": "495 ms to 505 ms",
       "extra": "revision 1\nkernel: plain"}])"));
  const Json google = Json::parse(rendered("google-benchmark", runs));
  ASSERT_EQ(google["benchmarks"].size(), 6);
  EXPECT_NEAR(google["benchmarks"][2]["real_time"], 5.05e8, 1);
  EXPECT_TRUE(google["context"]["caches"].is_array());
  EXPECT_THAT(rendered("prometheus", runs),
              HasSubstr("\ntrainbench_duration_seconds{backend=\"one\",cache=\"warm\","
                        "case=\"ppo:a\",device=\"0\",ranks=\"1\",scaling=\"strong\","
                        "threads=\"1\",workload=\"ppo\"} 0.5\n"));
  EXPECT_THAT(rendered("prometheus", runs),
              HasSubstr("trainbench_run_timestamp_seconds{kind=\"run\"} 1772330400\n"));
}

TEST(Exports, AFailureHasNoTimeAndReplacesTheEarlierOne) {
  for (const Status status : {Status::wrong, Status::failed, Status::skipped}) {
    const std::vector runs{run_of_day(1, {timed_row("ppo:a", "one", 0.5)}),
                           run_of_day(2, {untimed_row("ppo:a", "one", status)})};
    for (const char* format : {"google-benchmark", "github-action", "bencher"}) {
      EXPECT_THAT(rendered(format, runs), Not(HasSubstr("ppo:a"))) << format;
    }
    EXPECT_THAT(rendered("prometheus", runs), Not(HasSubstr("duration")));
  }
}

TEST(Exports, ALaterTimeReplacesAnEarlierOneButAVerificationDoesNot) {
  const std::vector runs{run_of_day(1, {timed_row("ppo:a", "one", 1)}),
                         run_of_day(2, {timed_row("ppo:a", "one", 2)}),
                         run_of_day(3, {untimed_row("ppo:a", "one", Status::ok)})};
  const Json entries = Json::parse(rendered("github-action", runs));
  ASSERT_EQ(entries.size(), 1);
  EXPECT_EQ(entries[0]["value"], 2e9);
}

TEST(Exports, ATrainingIsTrackedByItsTimeForOneStep) {
  Result row{.key = {"ppo:3dball"}, .backend = "one", .seconds = Estimate{9, 9, 9}};
  row.training = Training{.steps_per_second = 1000};
  const Json entries = Json::parse(rendered("github-action", {run_of_day(1, {row})}));
  ASSERT_EQ(entries.size(), 1);
  EXPECT_EQ(entries[0]["value"], 1e6);
}

TEST(Exports, BencherRefusesANameThatItsServerWould) {
  const std::vector runs{run_of_day(1, {timed_row("ppo:a", std::string(1024, 'x'), 1)})};
  EXPECT_THAT(message_of([&] { rendered("bencher", runs); }), HasSubstr("at most 1024 bytes"));
}

TEST(Prometheus, KeepsLabelsAsTextAndApart) {
  SavedRun run = run_of_day(1, {});
  run.labels = {{"Git-SHA", "a\"b\\c\nd\xff"}, {"git_sha", "e"}, {"kind", "f"}};
  EXPECT_THAT(rendered("prometheus", {run}),
              HasSubstr(R"(kind="run",label_git_sha="a\"b\\c\nd�",label_git_sha_="e",)"
                        R"(label_kind="f",)"));
}

TEST(Csv, HasOneHeaderThatOnlyEverGrows) {
  const std::string text =
      rendered("csv", {run_of_day(1, {timed_row("gemm:m=1,n=1", "one", 0.5)}),
                       run_of_day(2, {untimed_row("b", "two", Status::wrong)})});
  EXPECT_THAT(text, testing::StartsWith(
                        "run_id,time,machine,cpu,case,threads,ranks,scaling,cache,device,backend,"
                        "revision,status,reason,seconds,seconds_low,seconds_high,setup_seconds,"
                        "device_seconds,flops,peak_fraction,error,kernel,count,baseline,speedup,"
                        "speedup_low,speedup_high,verdict,kind,labels,seed,reward,steps,"
                        "steps_per_second,name"));
  EXPECT_THAT(text, HasSubstr("\nday-1,2026-03-01T02:00:00Z,lab,Some CPU,\"gemm:m=1,n=1\",1,1,"
                              "strong,warm,0,one,1,ok,,0.5,0.495,0.505,"));
  EXPECT_THAT(text, HasSubstr(",two,1,wrong,why,,,,"));
  EXPECT_EQ(std::ranges::count(text, '\n'), 3);
}

TEST(Csv, GivesEachKeyAColumnAndAUsersOwnOneTogether) {
  Result mine = timed_row("custom:net,n=5,sizes=[1,2],math=bf16", "one", 1);
  mine.keys = {{"batch", "32"}};
  SavedRun run = run_of_day(1, {timed_row("gemm:m=1,n=2,k=3", "one", 1), mine});
  run.sweeps = {{"custom:net", "depth", {4}, {mine.key.case_name}}};
  EXPECT_THAT(
      rendered("csv", {run}),
      testing::AllOf(HasSubstr(",peak_memory_bytes,workload,preset,m,n,k,batch,size,tokens,math,"),
                     HasSubstr(",gemm,,1,2,3,,"), HasSubstr(",custom,net,,,,32,,,bf16,"),
                     HasSubstr(R"(,"{""depth"":""4"",""n"":""5"",""sizes"":""[1,2]""}",)")));
}

TEST(Exports, KeepALayersNameAShortNameAndALabelAsText) {
  const std::string hostile = "=cmd()<img src=x>|`@me\"\x1b[2J\nnext";
  std::vector rows{timed_row("model:a", "one", 1), timed_row("model:a", "two", 2)};
  for (Result& row : rows) row.model = {.parameters = 1, .layers = {{{hostile, hostile, 1, 1}}}};
  SavedRun run = run_of_day(1, rows);
  run.short_names = {{"one", hostile}};
  run.labels = {{"note", hostile}};
  EXPECT_THAT(rendered("table", {run}),
              testing::AllOf(Not(HasSubstr("\x1b")), Not(HasSubstr("\nnext"))));
  EXPECT_THAT(rendered("html", {run}),
              testing::AllOf(Not(HasSubstr("<img")), HasSubstr("&lt;img")));
  EXPECT_THAT(rendered("csv", {run}), HasSubstr(",\"'=cmd()<img src=x>|`@me\"\"\x1b"));
  EXPECT_THAT(rendered("prometheus", {run}),
              HasSubstr("short_name=\"=cmd()<img src=x>|`@me\\\"\x1b[2J\\nnext\""));
  const Json json = Json::parse(rendered("json", {run}));
  EXPECT_EQ(json["short_names"]["one"], hostile);
  EXPECT_EQ(json["results"][0]["layers"][0]["name"], hostile);
}

TEST(Csv, MakesNoFormulas) {
  for (const std::string name : {"=1+1", "+1", "-1", "@SUM(A1)", "  =1", "\t=1"}) {
    EXPECT_THAT(rendered("csv", {run_of_day(1, {timed_row("a", name, 1)})}),
                HasSubstr(",\"'" + name + "\","));
  }
}

TEST(Html, AnyTextLeavesTheMarkupAsItWas) {
  const auto markup_signs = [](const std::string& text) {
    const std::string name = 'x' + text;
    SavedRun run = run_of_day(1, {timed_row(name, name, 1), timed_row(name, "other", 2),
                                  untimed_row(name, name + '2', Status::failed)});
    run.results[0].kernel = run.results[2].reason = run.results[2].reproduce = name;
    run.command = run.id = run.version = run.machine.cpu = run.machine.host = name;
    run.labels = {{name, name}};
    run.short_names = {{"other", 'y' + text}};
    run.sweeps = {{name, name, {1, 2}, {name, name}}};
    run.thread_scaling = {{{name, 2}, name, 1, {2, 2, 2}, 1}};
    run.results[0].model = {.parameters = 1, .layers = {{{name, name, 1, 1}}}};
    run.findings = {{name, Severity::warning, name, name}};
    run.backends = {{.name = name, .flags = name, .libraries = {{name, name}}}};
    std::string page = rendered("html", {run_of_day(1, {}), run});
    std::erase_if(page, [](char sign) { return std::string_view("<>'\"").find(sign) > 3; });
    return page;
  };
  const std::string expected = markup_signs("");
  expect_property(
      [&] {
        const auto letters = rc::gen::elementOf(std::string("<>'\"&/ {}a\n"));
        RC_ASSERT(markup_signs(*rc::gen::container<std::string>(letters)) == expected);
      },
      30);
}

}  // namespace
}  // namespace trainbench
