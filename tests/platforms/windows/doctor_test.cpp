// The doctor on a made-up Windows: Visual Studios, toolkits, a registry and a driver.

#include <gmock/gmock.h>

#include "tests/support/need.h"
#include "tests/support/project.h"

namespace trainbench {
namespace {

namespace fs = std::filesystem;

// The versions are above any real one, so that what the machine has does not count.
class WindowsDoctor : public testing::Test {
 protected:
  WindowsDoctor() {
    put(toolkit / "version.json", R"({"cuda": {"version": "99.4.1"}})");
    add_studio("a1", "17.99.35.1", "Community", community);
    add_studio("b2", "16.11.34.1", "BuildTools", root / "Werkzeuge");
    put(community / "VC/Auxiliary/Build/Microsoft.VCToolsVersion.default.txt", "14.40.33807\r\n");
    put(customizations / "masm.props", "");
    put(root / "Werkzeuge/MSBuild/Microsoft/VC/v160/BuildCustomizations/CUDA 99.4.props", "");
    variables = {{"PROGRAMDATA", (root / "data").string()},
                 {"CUDA_PATH", toolkit.string()},
                 {"CUDA_PATH_V99_4", toolkit.string()}};
  }

  static void put(const fs::path& file, const std::string& text) {
    create_directories(file.parent_path());
    write_atomically(file, text);
  }

  void add_studio(const char* id, const char* version, const std::string& product,
                  const fs::path& place) {
    const nlohmann::json state{{"installationVersion", version},
                               {"installationPath", place.string()},
                               {"product", {{"id", "Microsoft.VisualStudio.Product." + product}}}};
    put(root / "data/Microsoft/VisualStudio/Packages/_Instances" / id / "state.json", state.dump());
  }

  nlohmann::json examine(const std::string& backend = "eigen-generic") const {
    return run_bench({"doctor", "--backend", backend, "--format", "json"}, variables).json();
  }

  // The messages and fixes with that id, which name something made up here.
  static std::string findings(const nlohmann::json& answer, const std::string& id,
                              const std::string& about = "") {
    std::string text;
    for (const auto& finding : answer["findings"]) {
      const std::string words = finding.value("message", "") + ' ' + finding.value("fix", "");
      if (finding["id"] == id && says(words, about)) text += words;
    }
    return text;
  }

  TemporaryFolder folder;
  fs::path root = folder.path();
  fs::path toolkit = root / "CUDA für alle";
  fs::path community = root / "Visual Studio ü";
  fs::path customizations = community / R"(MSBuild\Microsoft\VC\v170\BuildCustomizations)";
  Environment variables;
};

TEST_F(WindowsDoctor, FindsTheVisualStudioThatLacksCudasFiles) {
  const nlohmann::json answer = examine();
  EXPECT_EQ(answer["facts"]["os"], "windows");
  EXPECT_EQ(answer["facts"]["host_compiler"]["version"], "19.40");
  EXPECT_EQ(answer["facts"]["other_visual_studios"].back()["edition"], "BuildTools");
  const std::string found = findings(answer, "vs-integration-missing", "17.99 Community has no");
  EXPECT_THAT(found, Says(toolkit.string() + "\\extras"));
  EXPECT_THAT(found, Says(customizations.string()));
  EXPECT_EQ(findings(answer, "vs-integration-missing", "16.11 BuildTools"), "");
  EXPECT_THAT(findings(answer, "nccl-not-on-windows"), Says("gloo"));

  put(customizations / "CUDA 99.4.props", "");
  EXPECT_EQ(findings(examine(), "vs-integration-missing", "17.99"), "");
  variables.erase("CUDA_PATH_V99_4");
  EXPECT_THAT(findings(examine(), "vs-integration-missing", "17.99"), Says("setx CUDA_PATH_V99_4"));
}

TEST_F(WindowsDoctor, FindsAToolkitThroughTheRegistry) {
  if (std::getenv("BENCH_TEST_REGISTRY") == nullptr)
    GTEST_SKIP() << "it writes to the machine's registry, if BENCH_TEST_REGISTRY is set";
  // Older than the other tests', so that they do not see it.
  const std::string key = R"(HKLM\SOFTWARE\NVIDIA Corporation\GPU Computing Toolkit\CUDA\v98.2)";
  put(root / "v98.2/bin/x", "");
  put(customizations / "CUDA 98.2.props", "");
  variables["CUDA_PATH"] = (root / "removed").string();
  ASSERT_EQ(
      run_command({{"reg", "add", key, "/v", "InstallDir", "/d", (root / "v98.2").string(), "/f"}},
                  100)
          .exit_code,
      0);
  const nlohmann::json answer = examine();
  run_command({{"reg", "delete", key, "/f"}}, 100);
  EXPECT_EQ(answer["facts"]["visual_studio"]["cuda_folder"], (root / "v98.2").string());
  EXPECT_EQ(findings(answer, "vs-integration-missing", "17.99"), "");
  EXPECT_THAT(findings(answer, "cuda-path-mismatch"), Says("removed, which does not exist"));
}

TEST_F(WindowsDoctor, SaysWhichDllWinsAndAsksTheDriver) {
  put(root / "old/cudnn64_9.dll", "9.1");
  put(root / "new/CUDNN64_9.dll", "9.19");
  put(root / "old/cublas64_12.dll", "alike");
  put(root / "new/cublas64_12.dll", "alike");
  variables["PATH"] = (root / "old").string() + ';' + (root / "new").string() + ';' +
                      (build_folder() / "tests/platforms/fake_driver").string() + ';' +
                      current_environment()["PATH"];
  const nlohmann::json answer = examine("cuda");
  EXPECT_THAT(findings(answer, "dll-hidden"),
              Says("CUDNN64_9.dll of " + (root / "old").string() + " wins"));
  EXPECT_EQ(findings(answer, "dll-hidden", "cublas64_12.dll of " + root.string()), "");
  EXPECT_THAT(answer["facts"]["driver"].value("library", ""), Says("nvcuda.dll"));
  EXPECT_FALSE(answer["facts"]["gpus"].empty());
}

TEST_F(WindowsDoctor, NamesTheDllThatAWorkerLacks) {
  const fs::path workers = root / "libexec/trainbench";
  create_directories(workers);
  for (const fs::path& file : fs::directory_iterator(build_folder() / "libexec/trainbench")) {
    const bool is_needed =
        file.extension() == ".dll" || file.stem() == "manifest" || file.stem() == "worker-onednn";
    if (is_needed && file.stem() != "dnnl") copy(file, workers / file.filename());
  }
  TRAINBENCH_NEED(exists(workers / "worker-onednn.exe"), "oneDNN");
  variables["PATH"] = root.string();
  EXPECT_THAT(findings(examine("onednn@" + root.string()), "library-missing"), Says("dnnl.dll"));
}

}  // namespace
}  // namespace trainbench
