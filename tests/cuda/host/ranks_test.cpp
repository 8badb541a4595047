#include <gmock/gmock.h>

#include "kernels/cuda/plans/gpu_claim.h"
#include "tests/cuda/device_test.h"
#include "tests/cuda/host/host_device.h"
#include "tests/support/project.h"
#include "tests/support/thread_ranks.h"

namespace trainbench::gpu {
namespace {

TEST(HostRanks, TwoAndThreeMatchTheOneRankVectors) {
  for (const int count : {2, 3}) {
    expect_right_on_ranks(
        [](bool graphs, Ranks& ranks) -> std::unique_ptr<Device> {
          return std::make_unique<HostDevice>(graphs, ranks);
        },
        count);
  }
}

// What each of three ranks on one host is told, if each sees so many GPUs.
void expect_claim(int first, int visible, bool own_view, const std::string& message) {
  run_on_ranks(3, [&](Ranks& ranks) {
    const auto claim = [&] {
      const int gpu = gpu_of_rank(first, visible, ranks.place());
      return std::to_string(own_view ? ranks.place().rank : gpu);
    };
    EXPECT_THAT(message_of([&] { claim_gpus(ranks, claim); }), testing::HasSubstr(message));
  });
}

TEST(GpuClaim, EveryRankIsRefusedUnlessEachHasItsOwn) {
  expect_claim(0, 3, false, "nothing was thrown");
  expect_claim(0, 1, true, "nothing was thrown");
  expect_claim(0, 1, false, "ranks 0 and 1 have one GPU between them");
  expect_claim(0, 2, false, "rank 2: its host has no GPU 2, only 0 to 1; each rank needs a GPU");
  expect_claim(2, 4, false, "rank 2: its host has no GPU 4");
}

}  // namespace
}  // namespace trainbench::gpu
