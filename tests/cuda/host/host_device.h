#pragma once

#include <map>
#include <vector>

#include "kernels/cuda/device.h"
#include "tests/cuda/host/host_convolution.h"

namespace trainbench::gpu {

// Runs the CUDA back end's plans and kernels on the CPU, as unkindly as a GPU might:
//
// - Calls are only queued, and run when the host waits.
// - Memory has its exact size and starts as NaN. ASan bars the host from device memory.
// - A graph is the calls that were queued once, with the arguments that they had then.
// - Without graphs, two streams take turns. With graphs, the second runs first, and so do the last
//   block and thread. Results that differ between the two show a race.
class HostDevice final : public Device {
 public:
  explicit HostDevice(bool graphs, Ranks& ranks = one_rank()) : graphs_(graphs), ranks_(ranks) {}

  void require(Math /*math*/) override {}
  std::shared_ptr<void> allocate(std::size_t bytes, Memory memory) override;
  std::size_t free_bytes() override;
  void copy(void* to, const void* from, std::size_t bytes) override;
  void fill(void* to, unsigned char byte, std::size_t bytes) override;
  void multiply(const Product& product) override;
  void launch(const Kernel& kernel) override;
  void side_by_side(const Work& first, const Work& second) override;
  void synchronize() override;
  Ranks& ranks() override { return ranks_; }
  void sum_over_ranks(const float* values, float* sums, Index count) override {
    enqueue([=, this] { ranks_.sum(values, sums, count); });
  }
  Work record(Work work) override;
  std::unique_ptr<Stopwatch> stopwatch() override;
  std::unique_ptr<Convolution> convolution(const Conv& conv, Math math, Layout layout) override;
  void evict_caches() override { synchronize(); }

  // A call takes this long on the device's clock.
  void enqueue(Work call, double seconds = 1e-6);
  // Runs the queue as far as the count of calls that enqueued() gave.
  void run_until(std::size_t count);
  std::size_t enqueued() const { return finished_ + queue_.size(); }
  double now() const { return clock_seconds_; }
  bool capturing() const { return capturing_; }

  std::size_t memory_bytes = std::size_t{1} << 30;
  std::size_t most_used_bytes = 0;
  std::size_t copied_bytes = 0;
  int waits = 0;
  bool ruined = false;  // as after a sticky error
  std::vector<HostAlgorithm> algorithms = plain_algorithms();

 private:
  std::vector<Work> collect(const Work& work);
  void bar_host(bool barred) const;

  bool graphs_;
  Ranks& ranks_;
  bool capturing_ = false;
  std::vector<Work> queue_;
  std::size_t finished_ = 0;
  double clock_seconds_ = 0;
  std::map<void*, std::size_t> device_memory_;
};

}  // namespace trainbench::gpu
