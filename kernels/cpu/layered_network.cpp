#include "kernels/cpu/layered_network.h"

#include <array>

#include "kernels/cpu/buffer.h"

namespace trainbench {
namespace {

class LayeredNetwork final : public Network {
 public:
  LayeredNetwork(const NetworkSetup& setup, const MakeLayer& make_layer) {
    Index widest = 0;
    for (const LayerLayout& layer : setup.layers) {
      const bool hidden = &layer != &setup.layers.back();
      layers_.push_back(make_layer({
          .inputs = layer.inputs,
          .outputs = layer.outputs,
          .most_rows = setup.most_rows,
          .activation = hidden ? std::optional(setup.activation) : std::nullopt,
          .needs_input_gradient = !layers_.empty(),
          .weight = setup.parameters + layer.weight,
          .bias = setup.parameters + layer.bias,
          .weight_gradient = setup.gradient + layer.weight,
          .bias_gradient = setup.gradient + layer.bias,
      }));
      if (!hidden) break;
      activations_.emplace_back(setup.most_rows * layer.outputs);
      widest = std::max(widest, layer.outputs);
    }
    for (Buffer& gradient : gradients_) gradient.resize(setup.most_rows * widest);
  }

  void prepare(Index rows, bool with_backward) override {
    for (const auto& layer : layers_) layer->prepare(rows, with_backward);
  }

  void forward(const float* observations, Index rows, float* outputs) override {
    for (std::size_t layer = 0; layer < layers_.size(); ++layer) {
      layers_[layer]->forward(tile(layer, observations, rows, outputs, nullptr));
    }
  }

  void backward(const float* observations, Index rows, float* output_gradient,
                bool accumulate) override {
    for (std::size_t layer = layers_.size(); layer-- > 0;) {
      layers_[layer]->backward(tile(layer, observations, rows, nullptr, output_gradient),
                               accumulate);
    }
  }

  Kernels kernels() const override {
    Kernels all;
    for (const auto& layer : layers_) all.merge(layer->kernels());
    return all;
  }

 private:
  LayerTile tile(std::size_t layer, const float* observations, Index rows, float* outputs,
                 float* output_gradient) {
    const bool last = layer == activations_.size();
    return {.rows = rows,
            .input = layer == 0 ? observations : activations_[layer - 1].data(),
            .output = last ? outputs : activations_[layer].data(),
            .output_gradient = last ? output_gradient : gradients_[layer % 2].data(),
            .input_gradient = gradients_[(layer + 1) % 2].data()};
  }

  std::vector<std::unique_ptr<Layer>> layers_;
  std::vector<Buffer> activations_;
  std::array<Buffer, 2> gradients_;  // layers take turns to read one and write the other
};

}  // namespace

NetworkKind layered_networks(const MakeLayer& make_layer) {
  // A library packs the weights anew in each product, which takes this many rows to pay off.
  constexpr Index tile_rows = 512;
  return {[make_layer](const NetworkSetup& setup) {
            return std::make_unique<LayeredNetwork>(setup, make_layer);
          },
          tile_rows, true};
}

}  // namespace trainbench
