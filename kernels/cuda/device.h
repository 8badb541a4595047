#pragma once

#include <functional>
#include <memory>
#include <stdexcept>

#include "kernels/backend.h"
#include "kernels/cuda/convolution.h"
#include "kernels/cuda/device_code/kernel.h"
#include "kernels/cuda/product.h"

namespace trainbench::gpu {

// A call failed. The device may be usable still; if not, its next synchronize() throws too.
struct DeviceError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class Memory { device, pinned };

// Calls on a Device.
using Work = std::function<void()>;

// The device's own clock, started and stopped in order with its other calls.
class Stopwatch {
 public:
  virtual ~Stopwatch() = default;

  virtual void start() = 0;
  virtual void stop() = 0;
  // Waits until the device has reached the last stop().
  virtual double seconds() = 0;
};

// All that the plans ask of a GPU. Copies, fills, products and launches are only queued, and take
// effect in order. The tests run the same plans on a CPU through this interface.
class Device {
 public:
  virtual ~Device() = default;

  // Throws Unsupported if the device would compute in another precision.
  virtual void require(Math math) = 0;

  // Device memory starts on 256 bytes. Throws Unsupported if there is too little.
  virtual std::shared_ptr<void> allocate(std::size_t bytes, Memory memory) = 0;
  virtual std::size_t free_bytes() = 0;

  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  virtual void fill(void* to, unsigned char byte, std::size_t bytes) = 0;
  virtual void multiply(const Product& product) = 0;
  virtual void launch(const Kernel& kernel) = 0;
  // Both follow the calls so far and precede later ones, but may overlap each other. Not nested.
  virtual void side_by_side(const Work& first, const Work& second) = 0;
  virtual void synchronize() = 0;

  virtual Ranks& ranks() = 0;
  // Ranks::sum() for device memory, queued. Not within the second of side_by_side().
  virtual void sum_over_ranks(const float* values, float* sums, Index count) = 0;

  // Runs `work` once, and returns what repeats it: `work` itself, or the replay of a graph in which
  // its arguments are frozen. `work` must neither allocate nor wait.
  virtual Work record(Work work) = 0;

  virtual std::unique_ptr<Stopwatch> stopwatch() = 0;
  // Throws Unsupported if there is no library for it.
  virtual std::unique_ptr<Convolution> convolution(const Conv& conv, Math math, Layout layout) = 0;
  virtual void evict_caches() = 0;
};

}  // namespace trainbench::gpu
