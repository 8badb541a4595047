#include <fstream>

#include "system/files.h"
#include "tests/doctor/diagnosed.h"
#include "tests/support/need.h"
#include "tests/support/project.h"

namespace trainbench::doctor {
namespace {

// A real virtual environment, whose frameworks are a few lines of Python.
class DoctorPython : public testing::Test {
 protected:
  void SetUp() override {
    const CommandResult made =
        run_command({{"python3", "-m", "venv", "--without-pip", place()}}, 60);
    TRAINBENCH_NEED(made.exit_code == 0, "python3 with venv");
    site_ = std::filesystem::directory_iterator(folder_.path() / "my env/lib")->path() /
            "site-packages";
  }

  std::string place() const { return folder_.path() / "my env"; }

  void put(const std::string& name, const std::string& text) const {
    create_directories((site_ / name).parent_path());
    std::ofstream(site_ / name) << text;
  }

  void install(const std::string& name, const std::string& version,
               const std::string& source) const {
    put(name + "/__init__.py", "__version__ = '" + version + "'\n" + source);
    put(name + "-" + version + ".dist-info/METADATA",
        "Name: " + name + "\nVersion: " + version + "\n");
  }

  void install_torch(const std::string& source = "") const {
    install("torch", "2.5.1", "class version: hip = cuda = None\n" + source);
  }

  // The findings of a live run, which its saved facts must give again.
  static std::vector<Finding> examined(Names arguments, const Environment& extra = {}) {
    arguments.insert(arguments.begin(), {"doctor", "--format", "json", "--threads", "1"});
    const BenchResult result = run_bench(arguments, extra);
    std::vector<Finding> findings = diagnose(parse_facts(result.output));
    EXPECT_EQ(findings.size(), result.json()["findings"].size());
    std::erase_if(findings, [](const Finding& finding) {
      return finding.severity == Severity::note || finding.id == "isa-unused" ||
             warns_of_inherited_variable(finding.id, finding.message);
    });
    EXPECT_EQ(result.exit_code,
              !findings.empty() && findings[0].severity == Severity::error ? 4 : 0);
    return findings;
  }

  std::vector<Finding> examined_by_name(const Environment& extra = {}) const {
    return examined({"--backend", "eigen-generic", "--python", place()}, extra);
  }

  TemporaryFolder folder_;
  std::filesystem::path site_;
};

TEST_F(DoctorPython, AHealthyOneRaisesNothingAndAStrayExtensionDoes) {
  install_torch();
  EXPECT_EQ(outcome(examined_by_name()), "");
  install("torchvision", "0.19.0",
          "raise RuntimeError('operator torchvision::nms does not exist')");
  const auto findings = examined_by_name();
  ASSERT_EQ(outcome(findings), "extension-mismatch");
  EXPECT_THAT(findings[0].message, testing::HasSubstr("is for torch 2.4"));
  EXPECT_THAT(findings[0].fix, testing::HasSubstr("my env/bin/python3' -m pip install"));
}

TEST_F(DoctorPython, ACrashIsAnErrorOnlyWhereItWasAskedAbout) {
  install_torch("import os; os.abort()");
  const auto findings = examined_by_name();
  ASSERT_EQ(outcome(findings), "framework-import-failed");
  EXPECT_THAT(findings[0].message, testing::HasSubstr("signal 6"));
  EXPECT_THAT(outcome(examined({}, {{"TRAINBENCH_PYTHON", place()}})),
              testing::HasSubstr("framework-import-failed?"));
  const BenchResult run =
      run_bench({"verify", "--backend", "torch@" + place(), "--case", "gemm:m=2,n=2,k=2"});
  EXPECT_THAT(run.errors, Says("error [framework-import-failed]"));
}

TEST_F(DoctorPython, AnImportThatHangsIsEnded) {
  install("jax", "0.5.3", "import time; time.sleep(600)");
  const auto findings =
      examined({"--backend", "eigen-generic", "--python", place(), "--timeout", "3"});
  ASSERT_EQ(outcome(findings), "framework-import-failed");
  EXPECT_THAT(findings[0].message, testing::HasSubstr("no answer within 3 s"));
}

TEST_F(DoctorPython, ALibraryIsShadowedOnlyIfTheOtherFileReallyLoads) {
  const auto any_library = build_folder() / "tests/doctor/fake_driver/libcuda.so.1";
  put("nvidia_cublas-13.0.dist-info/RECORD", "nvidia/libcublas.so.99,,\n");
  put("nvidia_cublas-13.0.dist-info/METADATA", "Name: nvidia-cublas\nVersion: 13.0\n");
  put("nvidia/__init__.py", "");
  copy_file(any_library, site_ / "nvidia/libcublas.so.99");
  copy_file(any_library, folder_.path() / "libcublas.so.99");
  const Environment shadowing{{"LD_LIBRARY_PATH", folder_.path()}};
  install_torch("import ctypes; ctypes.CDLL(__path__[0] + '/../nvidia/libcublas.so.99')");
  EXPECT_EQ(outcome(examined_by_name(shadowing)), "");
  install_torch("import ctypes; ctypes.CDLL('libcublas.so.99')");
  EXPECT_EQ(outcome(examined_by_name(shadowing)), "library-shadowed?");
  EXPECT_EQ(outcome(examined_by_name()), "library-missing");
}

TEST(DoctorCommand, RefusesAPythonThatItCannotExamine) {
  EXPECT_EQ(run_bench({"doctor", "--python", "/no/such"}).exit_code, 2);
  EXPECT_EQ(run_bench({"doctor", "--python", "python3", "--explain", "-"}).exit_code, 2);
  EXPECT_EQ(run_bench({"doctor", "--python", "/bin/false", "--backend", "eigen-generic"}).exit_code,
            4);
}

TEST(DoctorRules, APythonFindingIsAsGraveAsWhatWasAskedFor) {
  const auto machine = [](const std::string& requested, const std::string& python) {
    return R"("gpus": [{"name": "T4"}], "requested": ")" + requested + R"(", "pythons": [{)" +
           python + R"("packages": {"torch": "2.5.1+cpu"}}])";
  };
  expect_outcomes(
      diagnosed,
      {
          {machine("all", ""), "cpu-only-build?"},
          {machine("all", R"("named": true, "installer": "uv", )"),
           "cpu-only-build",
           {"uv pip install"}},
          {machine("torch-cuda", R"("backends": ["torch-cuda"], )"), "cpu-only-build"},
          {machine("torch,cuda", R"("backends": ["torch"], )"), "(cpu-only-build)"},
          {R"("pythons": [{"frameworks": [{"name": "torch", "missing_packages": ["nvidia-cusolver==12.2"]}]}])",
           "library-missing?",
           {"--no-deps nvidia-cusolver==12.2"}},
          {R"("gpus": [{"name": "T4"}], "pythons": [{"frameworks": [{"name": "torch", "cuda": "12.8", "cudnn": "9.10.2", "loaded_cudnn": "9.1.0"}]}])",
           "cudnn-version-mismatch",
           {"nvidia-cudnn-cu12==9.10.*"}},
      });
}

}  // namespace
}  // namespace trainbench::doctor
