#include "workloads/ppo/ppo.h"

#include <fmt/format.h>

#include <numeric>

#include "workloads/input_error.h"

namespace trainbench {

std::string weight_name(Role role, std::size_t layer) {
  return fmt::format("{}.{}.weight", role == Role::actor ? "actor" : "critic", layer);
}

std::string bias_name(Role role, std::size_t layer) {
  return fmt::format("{}.{}.bias", role == Role::actor ? "actor" : "critic", layer);
}

Field activation_field(Activation& activation) {
  return choice_field("activation", activation, {"tanh", "relu", "elu", "swish"});
}

std::vector<std::pair<std::string, Ppo>> Ppo::presets() {
  const auto ml_agents = [](Ppo ppo) {
    ppo.activation = Activation::swish;
    ppo.value_clip = true;
    ppo.max_grad_norm = 0;
    return ppo;
  };
  // The first four members are obs, act, hidden and batch.
  Ppo cartpole{4, 2, {64, 64}, 64};
  cartpole.head = Head::categorical;
  Ppo first_ball{8, 2, {64, 64}, 64};
  first_ball.value_coef = 1;
  first_ball.max_grad_norm = 0;
  Ppo ball = ml_agents({8, 2, {128, 128}, 64});
  ball.entropy_coef = 1e-3;
  Ppo walker = ml_agents({243, 39, {256, 256, 256}, 2048});
  Ppo crawler = ml_agents({172, 20, {512, 512, 512}, 2048});
  walker.entropy_coef = crawler.entropy_coef = 5e-3;
  walker.updates = crawler.updates = 2;
  const Ppo anymal{.obs = 235,
                   .act = 12,
                   .hidden = {512, 256, 128},
                   .batch = 24576,
                   .updates = 1,
                   .activation = Activation::elu,
                   .lr = 1e-3,
                   .value_coef = 1,
                   .value_clip = true,
                   .entropy_coef = 0.01,
                   .max_grad_norm = 1};
  return {{"cartpole", cartpole},      {"halfcheetah", {17, 6, {64, 64}, 64}},
          {"3dball-2017", first_ball}, {"3dball", ball},
          {"walker", walker},          {"crawler", crawler},
          {"anymal", anymal}};
}

std::vector<Field> Ppo::fields() {
  constexpr Index max_updates = 10'000;
  constexpr Index max_actions = 1 << 24;  // an index is held as a float
  return {size_field("obs", obs),
          size_field("act", act, 1, max_actions),
          sizes_field("hidden", hidden),
          size_field("batch", batch, 2),
          size_field("updates", updates, 1, max_updates),
          activation_field(activation),
          choice_field("head", head, {"gaussian", "categorical"}),
          real_field("lr", lr, Zero::refused),
          real_field("clip", clip, Zero::refused),
          real_field("value_coef", value_coef, Zero::allowed),
          flag_field("value_clip", value_clip),
          real_field("entropy_coef", entropy_coef, Zero::allowed),
          real_field("max_grad_norm", max_grad_norm, Zero::allowed),
          real_field("adam_eps", adam_eps, Zero::refused)};
}

void Ppo::validate() const {
  if (head == Head::categorical && act < 2) throw InputError("head=categorical needs act >= 2");
}

void Ppo::spread(int ranks, Scaling scaling) {
  if (scaling == Scaling::weak) batch *= ranks;
  if (batch > max_size) throw InputError(fmt::format("its ranks' batch is above {}", max_size));
}

std::vector<Index> Ppo::widths(Role role) const {
  std::vector<Index> all{obs};
  for (const Index width : hidden) all.push_back(width);
  all.push_back(role == Role::actor ? act : 1);
  return all;
}

Shapes Ppo::parameter_shapes() const {
  Shapes shapes;
  for (const Role role : {Role::actor, Role::critic}) {
    const std::vector<Index> sizes = widths(role);
    for (std::size_t layer = 0; layer + 1 < sizes.size(); ++layer) {
      shapes[weight_name(role, layer)] = {sizes[layer + 1], sizes[layer]};
      shapes[bias_name(role, layer)] = {sizes[layer + 1]};
    }
  }
  if (head == Head::gaussian) shapes["log_std"] = {act};
  return shapes;
}

double Ppo::flops() const {
  double total = 0;
  for (const Role role : {Role::actor, Role::critic}) {
    const std::vector<Index> sizes = widths(role);
    for (std::size_t layer = 0; layer + 1 < sizes.size(); ++layer) {
      // The first layer has no input gradient.
      total += (layer == 0 ? 4.0 : 6.0) * batch * sizes[layer] * sizes[layer + 1];
    }
  }
  return total;
}

double Ppo::scratch_floats() const {
  // Two networks' values before and after the activation, and their gradients; and the
  // reference's float64 weights, transposes, gradients and moments.
  const double units = std::accumulate(hidden.begin(), hidden.end(), static_cast<double>(act));
  return 6 * units * batch + 2 * flops() / batch;
}

Shapes Ppo::input_shapes() const {
  Shapes shapes = parameter_shapes();
  shapes["observations"] = {updates, batch, obs};
  shapes["actions"] = head == Head::gaussian ? Shape{updates, batch, act} : Shape{updates, batch};
  for (const char* tensor : {"old_log_probs", "old_values", "advantages", "returns"}) {
    shapes[tensor] = {updates, batch};
  }
  return shapes;
}

Shapes Ppo::output_shapes() const {
  Shapes shapes{{"loss", {updates}}, {"grad_norm", {updates}}};
  for (const auto& [parameter, shape] : parameter_shapes()) {
    shapes["moment." + parameter] = shapes["delta." + parameter] = shape;
  }
  return shapes;
}

}  // namespace trainbench
