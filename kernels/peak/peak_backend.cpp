// Probes of the machine's ceilings. They take part in the rounds as a back end does, but compute
// no case; `work_per_run` says how many FLOPs or bytes a run is.

#include <algorithm>
#include <cstdlib>
#include <functional>

#include "kernels/backend.h"
#include "kernels/peak/fma_loop.h"

namespace trainbench {
namespace {

class ProbePlan : public Plan {
 public:
  // `work` gets the thread's number.
  ProbePlan(int threads, double work_per_thread, std::function<float(int)> work)
      : threads_(threads), work_per_thread_(work_per_thread), work_(std::move(work)) {}

  void run() override {
    float sum = 0;
#pragma omp parallel for num_threads(threads_) reduction(+ : sum)
    for (int thread = 0; thread < threads_; ++thread) sum += work_(thread);
    sink_ = sum;
  }

  void poison_outputs() override {}
  Tensors outputs() override { return {}; }
  PlanFacts facts() const override {
    return {best_peak_loops().isa, {}, {{"work_per_run", work_per_thread_ * threads_}}};
  }

 private:
  int threads_;
  double work_per_thread_;
  std::function<float(int)> work_;
  volatile float sink_ = 0;
};

class PeakBackend : public Backend {
 public:
  explicit PeakBackend(BackendOptions options) : options_(std::move(options)) {}

  BackendFacts facts() const override { return {{}, {{"isa", loops_.isa}}}; }

  std::unique_ptr<Plan> plan(const Case& /*the_case*/, const Tensors& /*inputs*/) override {
    if (options_.variant == "memory") return memory_plan();
    // A quarter to half of a millisecond, beside which starting the threads is nothing.
    constexpr long steps = 131'072;
    return std::make_unique<ProbePlan>(
        options_.threads, steps * loops_.flops_per_step,
        [this](int thread) { return loops_.multiply_add(steps, 1.0F + thread); });
  }

  std::unique_ptr<Learner> learner(const Case& /*the_case*/, const Tensors& /*parameters*/,
                                   Index /*infer_rows*/) override {
    throw Unsupported("a probe does not train");
  }

 private:
  // Each run reads the next slice of a buffer that is far larger than the caches.
  std::unique_ptr<Plan> memory_plan() {
    constexpr std::size_t slice = 1 << 19;
    if (buffers_.empty()) {
      // From the driver, since sysconf() gives the sum of all of an AMD processor's caches.
      const char* cache = std::getenv("TRAINBENCH_CACHE_BYTES");
      const std::size_t cache_bytes = cache != nullptr ? std::stoul(cache) : 0;
      constexpr int cores_per_cache = 8;
      const int host_threads = options_.threads * options_.ranks->place().local_count;
      const int caches = (host_threads + cores_per_cache - 1) / cores_per_cache;
      const auto bytes = std::clamp<std::size_t>(4 * cache_bytes * caches, 64 << 20, 768 << 20);
      const std::size_t slices = bytes / sizeof(float) / slice / host_threads + 1;
      buffers_.resize(options_.threads);
      // Each thread touches its own first, which places it on that thread's memory node.
#pragma omp parallel for num_threads(options_.threads)
      for (int thread = 0; thread < options_.threads; ++thread) {
        buffers_[thread].data.assign(slices * slice, 1);
      }
    }
    return std::make_unique<ProbePlan>(options_.threads, slice * sizeof(float), [this](int thread) {
      Buffer& buffer = buffers_[thread];
      buffer.next = (buffer.next + slice) % buffer.data.size();
      return loops_.read(&buffer.data[buffer.next], slice);
    });
  }

  struct Buffer {
    std::vector<float> data;
    std::size_t next = 0;
  };

  BackendOptions options_;
  PeakLoops loops_ = best_peak_loops();
  std::vector<Buffer> buffers_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const BackendOptions& options) {
  return std::make_unique<PeakBackend>(options);
}

}  // namespace trainbench
