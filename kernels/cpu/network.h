#pragma once

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "kernels/parameter_layout.h"

namespace trainbench {

struct NetworkSetup {
  std::vector<LayerLayout> layers;  // offsets into both buffers below
  Activation activation = Activation::tanh;
  Index most_rows = 0;
  bool one_tile = false;  // whether the parameters change after each backward()
  const float* parameters = nullptr;
  float* gradient = nullptr;
};

struct Kernel {
  std::string name;
  std::string warning;  // for the user; usually empty

  auto operator<=>(const Kernel&) const = default;
};

using Kernels = std::set<Kernel>;

// What a CPU back end supplies for PPO: one MLP's passes over one tile of rows, for one thread.
// All matrices here are dense and row-major.
class Network {
 public:
  virtual ~Network() = default;

  // Called outside any team before a row count is used. Only this may allocate or throw.
  virtual void prepare(Index /*rows*/, bool /*with_backward*/) {}
  virtual void parameters_changed() {}

  virtual void forward(const float* observations, Index rows, float* outputs) = 0;
  // Follows forward() on the same rows. Sets the parameters' gradient, or adds to it.
  virtual void backward(const float* observations, Index rows, float* output_gradient,
                        bool accumulate) = 0;

  virtual Kernels kernels() const = 0;
};

struct NetworkKind {
  std::function<std::unique_ptr<Network>(const NetworkSetup&)> make;
  Index tile_rows = 0;            // at most; few enough for a tile's activations to stay in cache
  bool threads_products = false;  // whether it can spread one product over threads by itself
};

}  // namespace trainbench
