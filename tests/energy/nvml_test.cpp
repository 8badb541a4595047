#include <gmock/gmock.h>

#include "system/energy.h"
#include "system/shared_library.h"
#include "tests/support/faulty.h"

namespace trainbench {
namespace {

std::filesystem::path nvml_folder() { return build_folder() / "tests/energy/nvml"; }

TEST(Nvml, ReadsOnlyABoardThatIsCertainlyTheWorkers) {
  // Once it is loaded, its name finds it, and not a real one.
  const SharedLibrary nvml((nvml_folder() / "libnvidia-ml.so.1").string(),
                           SharedLibrary::Loading::now);
  ASSERT_TRUE(nvml) << nvml.error();
  nvml.symbol<void()>("made_up_nvml_step_clock")();
  const auto watts = [](const CudaGpu& gpu) {
    const EnergyMeter meter = gpu_energy_meter(gpu);
    return EnergySpan(meter).joules();
  };
  EXPECT_EQ(watts({"a pretended GPU", 3}), 100);
  EXPECT_EQ(watts({"Twin", 3, std::nullopt, true}), 400);
  EXPECT_EQ(watts({"Twin", 1, "3, 1", true}), 200);
  EXPECT_EQ(watts({"Twin", 0, "GPU-dd,GPU-bbbb"}), 400);

  EXPECT_EQ(watts({"Twin", 1}), std::nullopt);
  EXPECT_THAT(gpu_energy_meter({"Twin", 1}).fix, Says("CUDA_DEVICE_ORDER=PCI_BUS_ID"));
  EXPECT_EQ(watts({"Twin", 0, std::nullopt, true}), std::nullopt);
  EXPECT_THAT(gpu_energy_meter({"Twin MIG 1g.10gb"}).problem, Says("no whole board"));
  EXPECT_THAT(gpu_energy_meter({"Old"}).problem, Says("no energy counter"));
}

TEST(Nvml, GivesAGpusRowItsJoules) {
  const BenchResult run = run_bench(
      {"--backend", faulty("none") + "+PRETENDED_GPU=plain", "--case", tiny_gemm, "--math", "f32",
       "--energy", "--time", "0.01", "--threads", "1", "--format", "json"},
      {{"LD_LIBRARY_PATH", nvml_folder().string()}});
  const nlohmann::json row = run.json().at("results").at(0);
  EXPECT_EQ(row.at("joules_of"), "gpu") << run.errors;
  // A run sleeps for at least a millisecond, at 100 W.
  EXPECT_THAT(row.at("joules").get<double>(), testing::AllOf(testing::Ge(0.099), testing::Lt(10)));
}

}  // namespace
}  // namespace trainbench
