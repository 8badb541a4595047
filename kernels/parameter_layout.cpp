#include "kernels/parameter_layout.h"

#include <algorithm>
#include <functional>

namespace trainbench {

ParameterLayout::ParameterLayout(const Ppo& ppo) {
  const auto place_network = [&](Role role, std::vector<LayerLayout>& layers) {
    const std::vector<Index> widths = ppo.widths(role);
    for (std::size_t layer = 0; layer + 1 < widths.size(); ++layer) {
      const Index inputs = widths[layer];
      const Index outputs = widths[layer + 1];
      layers.push_back({inputs, outputs, place(weight_name(role, layer), {outputs, inputs}),
                        place(bias_name(role, layer), {outputs})});
    }
  };
  place_network(Role::actor, actor_);
  if (ppo.head == Head::gaussian) log_std_ = place("log_std", {ppo.act});
  place_network(Role::critic, critic_);
}

Index ParameterLayout::place(std::string name, Shape shape) {
  constexpr Index alignment = 256 / sizeof(float);
  const Index offset = size_;
  size_ += (element_count(shape) + alignment - 1) / alignment * alignment;
  entries_.push_back({std::move(name), std::move(shape), offset});
  return offset;
}

std::vector<float> ParameterLayout::pack(const Tensors& parameters) const {
  std::vector<float> flat(size_);
  for (const Entry& entry : entries_) {
    std::ranges::copy(parameters.at(entry.name).data, flat.begin() + entry.offset);
  }
  return flat;
}

Tensors ParameterLayout::unpack(const float* flat, const std::string& prefix) const {
  Tensors tensors;
  for (const Entry& entry : entries_) {
    Tensor& tensor = tensors[prefix + entry.name] = Tensor(entry.shape);
    std::copy_n(flat + entry.offset, tensor.data.size(), tensor.data.begin());
  }
  return tensors;
}

Tensors ParameterLayout::outputs(const float* initial, const float* parameters,
                                 const float* first_moment, std::vector<float> losses,
                                 std::vector<float> gradient_norms) const {
  std::vector<float> delta(size_);
  std::transform(parameters, parameters + size_, initial, delta.begin(), std::minus<>());
  Tensors tensors = unpack(delta.data(), "delta.");
  tensors.merge(unpack(first_moment, "moment."));
  tensors["loss"].shape = tensors["grad_norm"].shape = {static_cast<Index>(losses.size())};
  tensors["loss"].data = std::move(losses);
  tensors["grad_norm"].data = std::move(gradient_norms);
  return tensors;
}

}  // namespace trainbench
