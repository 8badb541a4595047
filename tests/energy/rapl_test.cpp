#include <fmt/format.h>
#include <gmock/gmock.h>

#include <atomic>
#include <fstream>
#include <thread>

#include "bench/measure/run_energy.h"
#include "system/stopwatch.h"
#include "tests/support/faulty.h"

namespace trainbench {
namespace {

using testing::DoubleNear;
using testing::Optional;

constexpr std::uint64_t rapl_range = 262'143'328'850;

// Two packages, beside the zones that must not be added to them.
class Rapl : public testing::Test {
 protected:
  Rapl() {
    for (const auto& [zone, name] :
         std::map<std::string, std::string>{{"intel-rapl:0", "package-0"},
                                            {"intel-rapl:1", "package-1"},
                                            {"intel-rapl:0:0", "core"},
                                            {"intel-rapl:2", "psys"},
                                            {"intel-rapl-mmio:0", "package-0"}}) {
      create_directories(file(zone, ""));
      write_atomically(file(zone, "name"), name + '\n');
      write_atomically(file(zone, "max_energy_range_uj"), fmt::format("{}\n", rapl_range));
      set(zone, 1000);
    }
  }

  std::filesystem::path file(const std::string& zone, const char* name = "energy_uj") const {
    return root.path() / "sys/class/powercap" / zone / name;
  }
  void set(const std::string& zone, std::uint64_t microjoules) const {
    const std::filesystem::path next = file(zone, "next");
    std::ofstream(next, std::ios::binary) << microjoules << '\n';
    rename(next, file(zone));
  }
  void draw(const std::string& zone, double joules) const {
    set(zone, (std::stoull(read_text(file(zone))) + std::llround(joules * 1e6)) % rapl_range);
  }
  void draw_everywhere(double joules) const {
    for (const auto& zone : std::filesystem::directory_iterator(file("", ""))) {
      draw(zone.path().filename().string(), joules);
    }
  }
  void set_cpu_times(int busy, int idle) const {
    create_directories(root.path() / "proc");
    std::string text = "cpu  9 9 9 9 9 9 9 9 0 0\n";
    for (int cpu = 0; cpu < 4; ++cpu)
      text += fmt::format("cpu{} {} 0 0 {} 0 0 0 0 0 0\n", cpu, busy, idle);
    write_atomically(root.path() / "proc/stat", text + "intr 1 2 3\n");
  }

  // Each run takes 10 ms, though 1 s was expected, and `spend` is told how many there are.
  RunEnergy measured(const std::function<void(double runs)>& spend, int threads = 1) const {
    return energy_of_run(cpu_energy_meter(root.path()), threads, 1, [&](Index runs) {
      spend(static_cast<double>(runs));
      return 0.01 * static_cast<double>(runs);
    });
  }

  BenchResult run_gemm(const std::vector<std::string>& more) const {
    std::vector<std::string> arguments{"--backend", faulty("none"), "--case", tiny_gemm,  "--time",
                                       "0.01",      "--threads",    "1",      "--format", "json"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return run_bench(arguments, {{"TRAINBENCH_ENERGY_ROOT", root.path().string()}});
  }

  TemporaryFolder root;
};

TEST_F(Rapl, AddsThePackagesAloneOverASpanThatIsLongEnough) {
  double last_runs = 0;
  const RunEnergy energy =
      measured([&](double runs) { draw_everywhere(0.3 * (last_runs = runs)); });
  EXPECT_THAT(energy.joules, Optional(DoubleNear(0.6, 1e-6)));
  EXPECT_GE(last_runs, 50);
}

TEST_F(Rapl, AllowsForAWrapOfOnePackage) {
  set("intel-rapl:1", rapl_range - 5'000'000);
  const RunEnergy energy = measured([&](double runs) { draw_everywhere(0.3 * runs); });
  EXPECT_LT(std::stoull(read_text(file("intel-rapl:1"))), 20'000'000);
  EXPECT_THAT(energy.joules, Optional(DoubleNear(0.6, 1e-6)));
}

TEST_F(Rapl, GivesNothingForAWrapOfUnknownRange) {
  remove(file("intel-rapl:1", "max_energy_range_uj"));
  set("intel-rapl:1", rapl_range - 5'000'000);
  EXPECT_EQ(measured([&](double runs) { draw_everywhere(0.3 * runs); }).joules, std::nullopt);
}

TEST_F(Rapl, GivesNothingIfOneCounterStandsStillOrVanishes) {
  EXPECT_THAT(measured([&](double runs) { draw("intel-rapl:0", runs); }).problem,
              Says("stood still"));
  const RunEnergy energy = measured([&](double runs) {
    draw_everywhere(runs);
    if (runs > 1) remove(file("intel-rapl:1"));
  });
  EXPECT_EQ(energy.joules, std::nullopt);
}

TEST_F(Rapl, HasNoMeterUnlessEveryPackageCanBeRead) {
  for (const char* text : {"", "12 J\n", "-1\n"}) {
    write_atomically(file("intel-rapl:1"), text);
    const EnergyMeter meter = cpu_energy_meter(root.path());
    EXPECT_TRUE(meter.counters.empty());
    EXPECT_THAT(meter.problem, Says("intel-rapl:1/energy_uj cannot be read"));
  }
  EXPECT_THAT(cpu_energy_meter(root.path() / "absent").problem, Says("no RAPL counter"));
}

TEST_F(Rapl, GivesNothingWhileOtherProgramsWork) {
  int ticks = 0;
  set_cpu_times(0, 0);
  const auto keep_two_cpus_busy = [&](double runs) {
    draw_everywhere(runs);
    ticks += 25;
    set_cpu_times(ticks, ticks);
  };
  EXPECT_THAT(measured(keep_two_cpus_busy, 1).problem, Says("other programs"));
  EXPECT_THAT(measured(keep_two_cpus_busy, 2).joules, Optional(DoubleNear(2, 1e-6)));
}

TEST_F(Rapl, RefusesARunInWhichItMightWrapTwice) {
  const auto never = [](Index) -> double { throw std::logic_error("it ran"); };
  EXPECT_THAT(energy_of_run(cpu_energy_meter(root.path()), 1, 61, never).problem,
              Says("wrap twice"));
}

TEST_F(Rapl, ReachesARowOnlyWhenAskedFor) {
  std::atomic<bool> goes_on = true;
  std::thread hardware([&] {
    for (const Stopwatch clock; goes_on;
         std::this_thread::sleep_for(std::chrono::milliseconds(5))) {
      for (const char* zone : {"intel-rapl:0", "intel-rapl:1"})
        set(zone, std::llround(50e6 * clock.seconds()));
    }
  });
  const BenchResult asked = run_gemm({"--energy"});
  const BenchResult usual = run_gemm({});
  goes_on = false;
  hardware.join();
  EXPECT_TRUE(usual.json().at("results").at(0).at("joules").is_null());
  const nlohmann::json row = asked.json().at("results").at(0);
  EXPECT_EQ(row.at("joules_of"), "cpu") << asked.errors;
  // A run sleeps for at least a millisecond, at 100 W. The made-up counter may lag.
  EXPECT_THAT(row.at("joules").get<double>(), testing::AllOf(testing::Gt(0.03), testing::Lt(10)));
}

TEST_F(Rapl, AnUnreadableCounterGivesNullAndTheReason) {
  // Not by its mode, which root would pass.
  remove(file("intel-rapl:0"));
  const BenchResult run = run_gemm({"--energy"});
  EXPECT_EQ(run.exit_code, 0);
  EXPECT_TRUE(run.json().at("results").at(0).at("joules").is_null());
  EXPECT_THAT(run.errors, Says("energy_uj cannot be read"));
  EXPECT_EQ(run_gemm({"--energy", "--no-energy"}).exit_code, 2);
}

}  // namespace
}  // namespace trainbench
