// What system/ promises of processes, on every platform.

#include <gmock/gmock.h>

#include <thread>

#include "system/append_file.h"
#include "system/cpu.h"
#include "system/platform.h"
#include "system/presence.h"
#include "system/shared_counter.h"
#include "tests/support/background.h"

namespace trainbench {
namespace {

Command child_command(std::vector<std::string> words) {
  words.insert(words.begin(), (executable_path().parent_path() / "platform-child").string());
  return {words};
}

bool is_held(const std::filesystem::path& file) {
  try {
    const AppendFile taken(file);
    return false;
  } catch (const std::system_error& error) {
    EXPECT_EQ(error.code(), std::errc::resource_unavailable_try_again);
    return true;
  }
}

TEST(PlatformProcess, GetsItsWordsVariablesAndCores) {
  const std::vector<std::string> words{"tell", "",       "two words", R"(C:\a b\)", R"(say "x\")",
                                       "a,b",  "%PATH%", "größe",     "模型 модель"};
  Command command = child_command(words);
  command.environment["TOLD"] = "größe 模型";
  command.cpus = {this_cpu().allowed.back()};
  const auto told = nlohmann::json::parse(run_command(command, 100).output);
  EXPECT_EQ(told["words"], words);
  EXPECT_EQ(told["variable"], "größe 模型");
  EXPECT_EQ(told["cpus"], platform.pins_threads ? command.cpus : std::vector<int>());
}

TEST(PlatformProcess, SaysThatItCannotBeStarted) {
  const CommandResult result = run_command({{"no-such-program-of-trainbench"}}, 100);
  EXPECT_EQ(result.exit_code, 127);
  EXPECT_THAT(result.errors, testing::StartsWith("cannot start no-such-program"));
}

TEST(PlatformProcess, StandsStillWhileSuspendedAndEndsWithItsObject) {
  const TemporaryFolder folder;
  const SharedCounter counter(folder.path() / "count");
  {
    const Process child(child_command({"count", folder.path().string()}), folder.path() / "log",
                        folder.path() / "log");
    for (int turn = 0; turn < 3; ++turn) {
      const std::int64_t before = counter.value();
      ASSERT_TRUE(eventually([&] { return counter.value() > before + 1; }));
      child.suspend();
      child.suspend();
      const std::int64_t stopped = counter.value();
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
      // Windows asks the threads to stop, and does not wait for the step that one is taking.
      EXPECT_LE(counter.value(), stopped + 1);
      child.resume();
    }
    EXPECT_TRUE(is_held(folder.path() / "held"));
  }
  EXPECT_TRUE(eventually([&] { return !is_held(folder.path() / "held"); }));
}

TEST(PlatformProcess, DoesNotOutliveAParentThatDies) {
  const TemporaryFolder folder;
  // The object is kept, since it would end the descendants itself.
  const Process parent(child_command({"abandon", folder.path().string()}), folder.path() / "log",
                       folder.path() / "log");
  ASSERT_EQ(parent.wait(100).value().exit_code, 7);
  EXPECT_TRUE(exists(folder.path() / "held"));
  EXPECT_TRUE(eventually([&] { return !is_held(folder.path() / "held"); }));
}

TEST(PlatformPresence, SeesAnotherRun) {
  const Presence own;
  const BackgroundBench other({"verify", "--backend", "eigen-generic", "--case", "gemm:m=1,n=1,k=1",
                               "--wait-for-debugger"});
  ASSERT_TRUE(other.eventually_says("waits for a debugger")) << other.errors();
  EXPECT_TRUE(own.has_company());
}

}  // namespace
}  // namespace trainbench
