#pragma once

// The element-wise work between a network's matrix products.

#include <cmath>

#include "kernels/cuda/device_code/chunk_sums.h"
#include "workloads/ppo/ppo.h"

namespace trainbench::gpu {

struct Activated {
  float value;
  float slope;
};

TRAINBENCH_DEVICE Activated activate(Activation activation, float x) {
  switch (activation) {
    case Activation::tanh: {
      const float value = tanhf(x);
      return {value, 1 - value * value};
    }
    case Activation::relu:
      return x <= 0 ? Activated{0, 0} : Activated{x, 1};
    case Activation::elu:
      return x <= 0 ? Activated{expm1f(x), expf(x)} : Activated{x, 1};
    case Activation::swish:
      break;
  }
  const float sigmoid = 1 / (1 + expf(-x));
  return {x * sigmoid, sigmoid * (1 + x * (1 - sigmoid))};
}

// outputs = activation(products + bias), or without the activation for a last layer.
struct Activate {
  const float* products;  // [rows, width]
  const float* bias;
  float* outputs;
  Index rows;
  Index width;
  Activation activation;
  bool linear;

  Index blocks() const { return blocks_for(rows * width); }

  template <class Block>
  TRAINBENCH_DEVICE void operator()(const Block& block) const {
    for_each(block, grid_share(block, rows * width), [&](Index i) {
      const float x = products[i] + bias[i % width];
      outputs[i] = linear ? x : activate(activation, x).value;
    });
  }
};

// Takes `gradient` back through Activate in place, and begins the bias' gradient.
struct ActivateBackward {
  const float* products;
  const float* bias;
  float* gradient;
  ChunkSums bias_gradient;
  Index width;
  Activation activation;

  Index blocks() const { return bias_gradient.chunks * divide_up(width, tile_columns); }

  template <class Block>
  TRAINBENCH_DEVICE void operator()(const Block& block) const {
    const Index tiles = block.count / bias_gradient.chunks;
    bias_gradient.add_tile(block, block.index / tiles, block.index % tiles * tile_columns, width,
                           [&](Index row, Index column) {
                             const Index i = row * width + column;
                             const float x = products[i] + bias[column];
                             return gradient[i] *= activate(activation, x).slope;
                           });
  }
};

}  // namespace trainbench::gpu
