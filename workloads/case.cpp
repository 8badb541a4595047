#include "workloads/case.h"

#include "workloads/input_error.h"

namespace trainbench {
namespace {

// In floating point, since the sizes of a case that is about to be refused can overflow.
double float_count(const Shapes& shapes) {
  double total = 0;
  for (const auto& [name, shape] : shapes) {
    double count = 1;
    for (const Index extent : shape) count *= static_cast<double>(extent);
    total += count;
  }
  return total;
}

}  // namespace

int revision(const Case& one) {
  return std::visit([](const auto& problem) { return problem.revision; }, one.problem);
}

double flops(const Case& one) {
  return std::visit([](const auto& problem) { return problem.flops(); }, one.problem);
}

Index units_per_run(const Case& one) {
  return std::visit(
      [](const auto& problem) -> Index {
        if constexpr (requires { problem.units_per_run(); }) return problem.units_per_run();
        return 1;
      },
      one.problem);
}

std::optional<double> reduced_bytes(const Case& one) {
  return std::visit(
      [](const auto& problem) -> std::optional<double> {
        if constexpr (requires { problem.reduced_bytes(); }) return problem.reduced_bytes();
        return std::nullopt;
      },
      one.problem);
}

Case on_ranks(Case one, int ranks, Scaling scaling) {
  std::visit(
      [&](auto& problem) {
        if constexpr (requires { problem.spread(ranks, scaling); }) {
          problem.spread(ranks, scaling);
        } else if (ranks > 1) {
          throw InputError(std::string(problem.name) + " runs on one rank only");
        }
      },
      one.problem);
  return one;
}

Shapes input_shapes(const Case& one) {
  return std::visit([](const auto& problem) { return problem.input_shapes(); }, one.problem);
}

Shapes output_shapes(const Case& one) {
  return std::visit([](const auto& problem) { return problem.output_shapes(); }, one.problem);
}

double tensor_bytes(const Case& one) {
  return sizeof(float) * (float_count(input_shapes(one)) + float_count(output_shapes(one)));
}

double process_bytes(const Case& one) {
  const double scratch_floats = std::visit(
      [](const auto& problem) {
        if constexpr (requires { problem.scratch_floats(); }) return problem.scratch_floats();
        return 0.0;
      },
      one.problem);
  // The tensors as read, in the back end's layout, and once more while they are converted.
  return 3 * tensor_bytes(one) + sizeof(float) * scratch_floats;
}

Trial make_trial(const Case& one, std::uint64_t seed) {
  Random random(Random(seed).bits());
  return std::visit([&](const auto& problem) { return problem.make_trial(one.math, random); },
                    one.problem);
}

Expectations expect(const Case& one, const Tensors& inputs) {
  return std::visit([&](const auto& problem) { return problem.expect(one.math, inputs); },
                    one.problem);
}

}  // namespace trainbench
