// The main job and its guarantees, through `bench`, on every platform. The cases are small enough
// for an emulator.

#include <gmock/gmock.h>

#include <regex>

#include "system/cpu.h"
#include "system/platform.h"
#include "tests/platforms/ctrl_c.h"
#include "tests/support/background.h"
#include "tests/support/required_support.h"

namespace trainbench {
namespace {

const std::string small_product = "gemm:m=16,n=16,k=16";

nlohmann::json checked_run(std::vector<std::string> arguments, const Environment& extra = {}) {
  arguments.insert(arguments.end(), {"--format", "json"});
  const BenchResult result = run_bench(arguments, extra);
  EXPECT_EQ(result.exit_code, 0) << result.errors;
  nlohmann::json run = result.json();
  expect_right_where_required(run);
  return run;
}

bool has_finding(const nlohmann::json& run, const std::string& id) {
  return std::ranges::any_of(run["findings"],
                             [&](const auto& finding) { return finding["id"] == id; });
}

TEST(PlatformCommands, TimeEveryBackEndBesideThePeak) {
  const nlohmann::json run =
      checked_run({"--backend", "all", "--case", small_product, "--time", "0.05"});
  EXPECT_GT(run["environment"]["ceilings"].at(0)["flops_per_second"], 0);
  EXPECT_EQ(has_finding(run, "not-pinned"), !platform.pins_threads);
}

TEST(PlatformCommands, MatchTheVectors) {
  std::vector<std::string> arguments{"verify", "--threads", "1,2", "--vectors"};
  for (const auto& path : vector_files()) arguments.push_back(path.string());
  checked_run(arguments);
}

TEST(PlatformCommands, CheckAModel) {
  checked_run({"verify", "--case", "ppo:atari,batch=4,size=36"});
}

TEST(PlatformCommands, CompareWithAnInstallationInAnyLanguage) {
  const TemporaryFolder folder;
  const std::filesystem::path place = folder.path() / "größe 模型";
  const std::filesystem::path workers = place / "libexec/trainbench";
  create_directories(workers);
  for (const std::filesystem::path& file :
       std::filesystem::directory_iterator(build_folder() / "libexec/trainbench")) {
    if (file.stem() == "worker-eigen-generic" || file.extension() == ".dll" ||
        file.extension() == ".json") {
      copy(file, workers / file.filename());
    }
  }
  const std::string other = "eigen-generic@" + place.string();
  const nlohmann::json run =
      checked_run({"compare", "eigen-generic", other, "--case", small_product, "--time", "0.3",
                   "--out", (place / "ergebnis ü").string()},
                  {{"TMPDIR", place.string()}});
  EXPECT_EQ(run["comparisons"].at(0)["candidate"], other);
  EXPECT_THAT(run_bench({"report", (place / "ergebnis ü").string(), "--format", "csv"}).output,
              Says("größe 模型"));
}

TEST(PlatformCommands, NameAWorkerForADebuggerAndOutliveItsDeath) {
  const TemporaryFolder folder;
  const std::filesystem::path go = folder.path() / "go";
  const BackgroundBench bench({"verify", "--backend", "eigen-generic", "--case", small_product,
                               "--case", "gemm:m=2,n=2,k=2", "--wait-for-debugger",
                               "--continue-file", go.string(), "--format", "json"});
  ASSERT_TRUE(bench.eventually_says("Press Enter")) << bench.errors();
  const std::string told = bench.errors();
  EXPECT_THAT(told, Says(platform.debugger_steps));
  std::smatch id;
  ASSERT_TRUE(
      std::regex_search(told, id, std::regex(platform.debugger + std::string(" ([0-9]+)"))));
  const Command kill = platform.name == "windows" ? Command{{"taskkill", "/F", "/PID", id[1]}}
                                                  : Command{{"sh", "-c", "kill -9 " + id[1].str()}};
  ASSERT_EQ(run_command(kill, 100).exit_code, 0);
  write_atomically(go, "");
  const BenchResult result = bench.result();
  EXPECT_EQ(result.exit_code, 3);
  EXPECT_EQ(result.json()["results"].at(0)["status"], "failed");
  EXPECT_EQ(result.json()["results"].at(1)["status"], "ok");
}

TEST(PlatformCommands, SaveAnInterruptedRunAndResumeIt) {
  const TemporaryFolder folder;
  const std::filesystem::path out = folder.path() / "run ü";
  const BackgroundBench bench({"--backend", "eigen-generic", "--case", small_product, "--case",
                               "gemm:m=8,n=8,k=8", "--time", "1.5", "--out", out.string()});
  ASSERT_TRUE(eventually([&] {
    return says(read_text(out / "journal.jsonl"), "\"topic\":\"gemm");
  })) << bench.errors();
  EXPECT_THAT(run_bench({"--resume", out.string()}).errors, Says("still going on"));
  press_ctrl_c(bench.id());
  const BenchResult first = bench.result();
  EXPECT_EQ(first.exit_code, 130);
  EXPECT_THAT(first.errors, Says("bench --resume " + shell_word(out.string())));
  EXPECT_EQ(nlohmann::json::parse(read_text(out / "run.json"))["partial"], true);
  EXPECT_TRUE(is_empty(bench.jobs()));
  const nlohmann::json run = checked_run({"--resume", out.string()});
  EXPECT_EQ(run["results"].size(), 2);
  EXPECT_TRUE(has_finding(run, "resumed"));
  EXPECT_FALSE(exists(out / "journal.jsonl"));
}

// hwloc takes the machine from this file: its two lowest CPUs, of which the second is the faster.
std::string hybrid_machine(const std::string& figure, const std::string& slow,
                           const std::string& fast) {
  const auto object = [](const std::string& type, int index, const std::string& cpus) {
    return "<object type=\"" + type + "\" os_index=\"" + std::to_string(index) + "\" cpuset=\"" +
           cpus + "\" complete_cpuset=\"" + cpus + R"(" nodeset="0x1" complete_nodeset="0x1">)";
  };
  const auto kind = [&](const std::string& cpus, int rank, const std::string& value) {
    return "<cpukind cpuset=\"" + cpus + "\" forced_efficiency=\"" + std::to_string(rank) +
           "\">\n<info name=\"" + figure + "\" value=\"" + value + "\"/>\n</cpukind>\n";
  };
  return "<?xml version=\"1.0\"?>\n<topology version=\"2.0\">\n" + object("Machine", 0, "0x3") +
         object("NUMANode", 0, "0x3") + "</object>" + object("Core", 0, "0x1") +
         object("PU", 0, "0x1") + "</object></object>" + object("Core", 1, "0x2") +
         object("PU", 1, "0x2") + "</object></object></object>\n" + kind("0x1", 0, slow) +
         kind("0x2", 1, fast) + "</topology>\n";
}

TEST(PlatformCommands, ChooseTheFastCoresOfAHybridCpu) {
  std::vector<int> cpus = cpus_of_this_thread();
  if (cpus.size() < 2 || cpus[1] != 1)
    GTEST_SKIP() << "it needs to be pinned, and to have CPUs 0 and 1";
  const TemporaryFolder folder;
  const auto run_on = [&](const std::string& machine) {
    write_atomically(folder.path() / "machine.xml", machine);
    Command command = bench_command({"--backend", "eigen-generic", "--case", small_product,
                                     "--time", "0.02", "--format", "json"},
                                    {{"HWLOC_XMLFILE", (folder.path() / "machine.xml").string()}});
    command.cpus = {0, 1};
    command.working_folder = folder.path();
    return BenchResult{run_command(command, 300)}.json();
  };
  for (const std::string& machine :
       {hybrid_machine("CoreType", "IntelAtom", "IntelCore"),
        hybrid_machine("LinuxCapacity", "446", "1024"), hybrid_machine("OnlyRanked", "", "")}) {
    const nlohmann::json run = run_on(machine);
    EXPECT_EQ(run["results"].at(0)["threads"], 1);
    EXPECT_EQ(run["environment"].value("slow_cores", 0), 1);
    EXPECT_TRUE(has_finding(run, "fast-cores"));
  }
  Command told{{(executable_path().parent_path() / "platform-child").string(), "tell"}};
  told.environment["HWLOC_XMLFILE"] = (folder.path() / "machine.xml").string();
  told.cpus = {0, 1};
  EXPECT_EQ(nlohmann::json::parse(run_command(told, 100).output)["first_choice"], std::vector{1});

  const nlohmann::json binned = run_on(hybrid_machine("FrequencyMaxMHz", "4800", "5100"));
  EXPECT_FALSE(binned["environment"].contains("slow_cores"));
  EXPECT_FALSE(has_finding(binned, "fast-cores"));
}

}  // namespace
}  // namespace trainbench
