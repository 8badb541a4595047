#include "kernels/fused/dense.h"

#include "kernels/cpu/team.h"

// Only targets whose vectors have a fixed size, and only one of each size: AVX-512, AVX2, NEON, and
// what any CPU of the architecture can run. The shifts give NEON_WITHOUT_AES and SSE2, which
// Highway 1.0.3 does not name.
#define HWY_DISABLED_TARGETS \
  (~(HWY_AVX3 | HWY_AVX2 | HWY_NEON | (HWY_NEON << 1) | (HWY_SSSE3 << 2) | HWY_EMU128 | HWY_SCALAR))
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/fused/dense.cpp"
#include <hwy/foreach_target.h>

#include "kernels/fused/activation-inl.h"
#include "kernels/fused/block-inl.h"
#include "kernels/fused/pack-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trainbench::fused::HWY_NAMESPACE {

// Some columns of a product's result: as many as a block has, or what is left.
struct Panel {
  Index first;
  Index columns;
  Index vectors;

  Panel(Index first_column, Index all_columns)
      : first(first_column),
        columns(std::min(block_columns, all_columns - first)),
        vectors(divide_up(columns, lanes)) {}
  Index width() const { return vectors * lanes; }
};

void forward(Dense& layer, Tile input, Index rows) {
  constexpr std::array activations{
      activate_panel<Activation::tanh>, activate_panel<Activation::relu>,
      activate_panel<Activation::elu>, activate_panel<Activation::swish>};
  Block block{.depth = layer.inputs, .a_stride = input.stride, .c_stride = layer.output.stride};
  for (Index first = 0; first < layer.outputs; first += block_columns) {
    const Panel panel(first, layer.outputs);
    float* packed = layer.forward_weights.panel(first * layer.inputs);
    if (layer.forward_weights.needs_packing()) {
      pack_transposed_panel(layer.weight + first * layer.inputs, layer.inputs, panel.columns,
                            panel.width(), packed);
    }
    block.b = packed;
    block.side = layer.bias + first;
    for (Index row = 0, count = 0; row < rows; row += count) {
      count = next_block_rows(rows - row);
      block.a = input.data + row * input.stride;
      block.c = layer.output.data + row * layer.output.stride + first;
      multiply<Use::forward>(block, count, panel.vectors);
    }
    if (!layer.activation) continue;
    activations[static_cast<std::size_t>(*layer.activation)](
        layer.output.data + first, layer.gradient.data + first, layer.output.stride, rows,
        panel.vectors);
  }
  layer.forward_weights.product_done();
}

void input_gradient(Dense& layer, const Dense& below, Index rows) {
  Block block{
      .depth = layer.outputs, .a_stride = layer.gradient.stride, .c_stride = below.gradient.stride};
  for (Index first = 0; first < layer.inputs; first += block_columns) {
    const Panel panel(first, layer.inputs);
    float* packed = layer.backward_weights.panel(first * layer.outputs);
    if (layer.backward_weights.needs_packing()) {
      pack_panel(layer.weight + first, layer.inputs, layer.outputs, panel.columns, panel.width(),
                 packed);
    }
    block.b = packed;
    block.column_sums = below.bias_gradient + first;
    for (Index row = 0, count = 0; row < rows; row += count) {
      count = next_block_rows(rows - row);
      block.a = layer.gradient.data + row * layer.gradient.stride;
      block.c = below.gradient.data + row * below.gradient.stride + first;
      multiply<Use::input_gradient>(block, count, panel.vectors);
    }
  }
  layer.backward_weights.product_done();
}

void weight_gradient(const Dense& layer, Tile input, Index rows, bool accumulate) {
  alignas(64) static constexpr std::array<float, block_columns> zeros{};
  alignas(64) std::array<float, block_rows * block_columns> ragged;
  Block block{.depth = rows, .a_stride = layer.gradient.stride, .b_stride = input.stride};
  for (Index output = 0, count = 0; output < layer.outputs; output += count) {
    count = next_block_rows(layer.outputs - output);
    block.a = layer.gradient.data + output;
    for (Index first = 0; first < layer.inputs; first += block_columns) {
      const Panel panel(first, layer.inputs);
      float* gradient = layer.weight_gradient + output * layer.inputs + first;
      // The gradient's rows have no padding, so a part of a vector must go by way of a copy.
      const bool whole = panel.columns == panel.width();
      block.b = input.data + first;
      block.c = whole ? gradient : ragged.data();
      block.c_stride = whole ? layer.inputs : block_columns;
      block.side = accumulate ? gradient : zeros.data();
      block.side_stride = accumulate ? layer.inputs : 0;
      multiply<Use::weight_gradient>(block, count, panel.vectors);
      for (Index row = 0; !whole && row < count; ++row) {
        std::copy_n(&ragged[row * block_columns], panel.columns, gradient + row * layer.inputs);
      }
    }
  }
}

DenseKernels target_kernels() {
  return {hwy::TargetName(HWY_TARGET),
          block_rows,
          block_columns,
          forward,
          input_gradient,
          weight_gradient};
}

}  // namespace trainbench::fused::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trainbench::fused {

HWY_EXPORT(target_kernels);

DenseKernels dense_kernels() { return HWY_DYNAMIC_DISPATCH(target_kernels)(); }

}  // namespace trainbench::fused
#endif
