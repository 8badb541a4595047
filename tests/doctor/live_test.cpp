#include <fstream>

#include "bench/doctor/live/host_facts.h"
#include "bench/doctor/live/windows_facts.h"
#include "system/host.h"
#include "tests/doctor/diagnosed.h"
#include "tests/support/need.h"
#include "tests/support/project.h"

namespace trainbench::doctor {
namespace {

namespace fs = std::filesystem;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

void put_file(const fs::path& path, const std::string& text) {
  fs::create_directories(path.parent_path());
  std::ofstream(path) << text;
}

// The ids of the errors and warnings.
Names alarms(const nlohmann::json& output) {
  Names ids;
  for (const auto& finding : output.at("findings")) {
    if (warns_of_inherited_variable(finding["id"], finding["message"])) continue;
    if (finding["severity"] != "note") ids.push_back(finding["id"]);
  }
  return ids;
}

BenchResult doctor_json(Names arguments, const Environment& extra = {}) {
  arguments.insert(arguments.begin(), {"doctor", "--format", "json"});
  return run_bench(arguments, extra);
}

Environment with_fake_driver(Environment extra) {
  extra["LD_LIBRARY_PATH"] = build_folder() / "tests/doctor/fake_driver";
  return extra;
}

// Runs bench under another program, such as taskset.
BenchResult run_under(const Names& program, const Names& arguments) {
  Command command = bench_command(arguments);
  command.arguments.insert(command.arguments.begin(), program.begin(), program.end());
  return {run_command(command, 300)};
}

TEST(DoctorLive, ProvesBackEndsAndSavesTheSameDiagnosis) {
  const TemporaryFolder folder;
  const std::string saved = folder.path() / "facts.json";
  const std::string host = this_host().name;
  const BenchResult live = doctor_json({"--backend", "eigen", "--save-facts", saved},
                                       {{"USER", "ada"}, {"LD_LIBRARY_PATH", "/x/ada:/y/" + host}});
  ASSERT_EQ(live.exit_code, 0) << live.errors;
  EXPECT_EQ(alarms(live.json()), Names());
  EXPECT_EQ(live.json()["facts"]["backends"][0]["status"], "ok");
  EXPECT_THAT(read_text(saved), ContainsRegex("\"/x/NAME[0-9]:/y/NAME[0-9]\""));
  EXPECT_EQ(doctor_json({"--facts", saved}).json()["findings"], live.json()["findings"]);
  EXPECT_THAT(unwrapped(run_bench({"doctor", "--facts", saved}).output),
              ContainsRegex("eigen-generic Eigen.* ok,ran"));
}

TEST(DoctorLive, AnOldDriverIsFoundByTheDoctorAndBeforeARun) {
  // For a build without CUDA, the toolkit says what is needed.
  const TemporaryFolder folder;
  const Environment old = with_fake_driver(
      {{"FAKE_DRIVER_CUDA", "11040"}, {"CUDACXX", source_folder() / "tests/doctor/fake/nvcc.sh"}});
  const BenchResult result = doctor_json({"--backend", "cuda"}, old);
  EXPECT_EQ(result.exit_code, 4);
  EXPECT_EQ(alarms(result.json()), Names{"driver-too-old"});
  const nlohmann::json facts = result.json()["facts"];
  EXPECT_EQ(facts["driver"]["version"], "470.57.02");
  EXPECT_EQ(facts["gpus"][0]["capability"], "8.6");
  const std::string saved = folder.path() / "facts.json";
  put_file(saved, result.output);
  EXPECT_THAT(run_bench({"doctor", "--verbose", "--facts", saved}).output,
              Says("multiprocessors 1016"));

  if (!facts["backends"][0].contains("cuda")) return;
  const BenchResult run = run_bench(
      {"verify", "--backend", "cuda", "--case", "gemm:m=2,n=2,k=2", "--format", "json"}, old);
  EXPECT_EQ(run.exit_code, 4);
  EXPECT_EQ(alarms(run.json()), Names{"driver-too-old"});
}

TEST(DoctorLive, TheToolkitsStubIsFound) {
  const std::string nvcc =
      doctor_json({"--backend", "cuda"}).json()["facts"]["toolkit"].value("path", "");
  fs::path stub;
  for (const char* folder : {"lib64", "lib", "targets/x86_64-linux/lib"}) {
    const fs::path candidate =
        fs::path(nvcc).parent_path().parent_path() / folder / "stubs/libcuda.so";
    if (!nvcc.empty() && exists(candidate)) stub = candidate;
  }
  if (stub.empty()) GTEST_SKIP() << "no CUDA toolkit with a stub library is installed";
  const TemporaryFolder folder;
  fs::create_symlink(stub, folder.path() / "libcuda.so.1");
  const BenchResult result =
      doctor_json({"--backend", "cuda"}, {{"LD_LIBRARY_PATH", folder.path()}});
  EXPECT_EQ(result.exit_code, 4);
  EXPECT_EQ(alarms(result.json()), Names{"driver-stub"});
  EXPECT_THAT(result.json()["findings"][0].value("fix", ""), HasSubstr(folder.path()));
}

TEST(DoctorLive, AProbeThatHangsOrCrashesIsAFinding) {
  for (const auto& [start, words] :
       Values{{"hang", "no answer within 2 s"}, {"crash", "signal 6"}}) {
    const BenchResult result = doctor_json({"--backend", "cuda", "--timeout", "2"},
                                           with_fake_driver({{"FAKE_DRIVER_START", start}}));
    EXPECT_EQ(result.exit_code, 4);
    EXPECT_EQ(result.json()["findings"][0]["id"], "probe-failed");
    EXPECT_THAT(result.json()["findings"][0].value("message", ""), HasSubstr(words));
    EXPECT_EQ(result.json()["facts"]["driver"]["version"], "470.57.02");
  }
}

TEST(DoctorLive, AWorkerThatFailsIsNotCalledOk) {
  const TemporaryFolder place;
  put_file(place.path() / "libexec/trainbench/manifest.json",
           R"({"backends": [{"name": "onednn", "worker": "/bin/false"}]})");
  const BenchResult result = doctor_json({"--backend", "onednn@" + place.path().string()});
  EXPECT_EQ(result.exit_code, 4);
  EXPECT_EQ(alarms(result.json()), Names{"backend-failed"});
  EXPECT_EQ(result.json()["facts"]["backends"][0]["status"], "failed");
}

TEST(DoctorLive, MoreThreadsThanTheAffinityMaskAllows) {
  const BenchResult result =
      run_under({"taskset", "-c", std::to_string(this_cpu().allowed[0])},
                {"doctor", "--backend", "eigen", "--threads", "2", "--format", "json"});
  EXPECT_EQ(result.exit_code, 0);
  EXPECT_EQ(alarms(result.json()), Names{"threads-over-quota"});
}

TEST(DoctorLive, AVariableThatChangesTimesIsAWarning) {
  const std::string name = "MKL_ENABLE_INSTRUCTIONS";
  if (current_environment().contains(name)) GTEST_SKIP() << name << " is set already";
  const BenchResult result = doctor_json({"--backend", "eigen"}, {{name, "AVX2"}});
  EXPECT_EQ(result.exit_code, 0);
  EXPECT_EQ(alarms(result.json()), Names{"environment-changes-results"});
}

TEST(DoctorLive, ACpuWithoutAvx2GetsACleanSkip) {
  if (this_host().architecture != "x86_64") GTEST_SKIP() << "it is for x86-64";
  TRAINBENCH_NEED(run_command({{"qemu-x86_64", "--version"}}, 60).exit_code == 0, "qemu-user");
  const Names old_cpu{"qemu-x86_64", "-cpu", "Nehalem"};
  const BenchResult group = run_under(
      old_cpu, {"verify", "--backend", "eigen", "--case", "gemm:m=2,n=2,k=2", "--format", "json"});
  EXPECT_EQ(group.exit_code, 0) << group.errors;
  EXPECT_EQ(alarms(group.json()), Names());
  EXPECT_EQ(group.json()["results"][0]["status"], "ok");
  EXPECT_EQ(group.json()["results"][1]["backend"], "eigen-avx2");
  EXPECT_EQ(group.json()["results"][1]["status"], "skipped");
  const BenchResult named =
      run_under(old_cpu, {"doctor", "--backend", "eigen-avx2", "--format", "json"});
  EXPECT_EQ(named.exit_code, 4);
  EXPECT_EQ(alarms(named.json()), Names{"cpu-lacks-isa"});
}

TEST(DoctorCommand, ExplainsALogFromAPipe) {
  Command command = bench_command({"doctor", "--explain", "-"});
  command.input = source_folder() / "tests/doctor/cases/msbuild-misses-props.log";
  const CommandResult found = run_command(command, 60);
  EXPECT_EQ(found.exit_code, 4);
  EXPECT_THAT(found.output, Says(R"(NVIDIA GPU Computing Toolkit\CUDA\v11.8\extras)"));
  const BenchResult none = run_bench({"doctor", "--explain", "-"});
  EXPECT_EQ(none.exit_code, 0);
  EXPECT_THAT(none.output, Says("No known problem"));
}

TEST(DoctorCommand, RefusesUnusableFiles) {
  for (const auto& [path, words] : Values{{"/no/such", "/no/such: No such file"},
                                          {"/", "Is a directory"},
                                          {"/dev/zero", "larger than 16 MiB"},
                                          {"/dev/null", "not JSON"}}) {
    const BenchResult result = run_bench({"doctor", "--facts", path});
    EXPECT_EQ(result.exit_code, 2);
    EXPECT_THAT(result.errors, Says(words));
  }
}

TEST(DoctorHost, ReadsTheKernelsSideAndWindows) {
  const TemporaryFolder folder;
  const fs::path& root = folder.path();
  put_file(root / "proc/sys/kernel/osrelease", "5.15.153.1-microsoft-standard-WSL2\n");
  put_file(root / "proc/driver/nvidia/version",
           "NVRM version: NVIDIA UNIX x86_64 Kernel Module  550.90.07  Fri May 31\n");
  put_file(root / "sys/bus/pci/devices/a/vendor", "0x10de\n");
  put_file(root / "sys/bus/pci/devices/a/class", "0x030200\n");
  put_file(root / "Program Files/NVIDIA GPU Computing Toolkit/CUDA/v12.10/x", "");
  put_file(root / "Program Files/NVIDIA GPU Computing Toolkit/CUDA/v12.9/x", "");
  const fs::path customizations =
      root /
      "Program Files/Microsoft Visual "
      "Studio/2022/Community/MSBuild/Microsoft/VC/v170/BuildCustomizations";
  put_file(customizations / "masm.props", "");
  MachineFacts facts = host_facts(Cpu{.allowed = {0}}, {{"API_TOKEN", "secret"}}, root);
  EXPECT_EQ(facts.os, "wsl");
  EXPECT_EQ(facts.driver.kernel_module, parse_version("550.90.07"));
  EXPECT_EQ(facts.driver.pci_devices, 1);
  EXPECT_THAT(facts_json(facts).dump(), Not(HasSubstr("secret")));

  facts.requested = "all";
  add_windows_side(root, facts);
  ASSERT_EQ(outcome(diagnose(facts)), "vs-integration-missing?");
  EXPECT_THAT(diagnose(facts)[0].fix, HasSubstr(R"(CUDA\v12.10\extras)"));
  put_file(customizations / "CUDA 12.9.props", "");
  facts.visual_studio = {};
  add_windows_side(root, facts);
  EXPECT_EQ(outcome(diagnose(facts)), "");
}

}  // namespace
}  // namespace trainbench::doctor
