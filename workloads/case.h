#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "workloads/allreduce/allreduce.h"
#include "workloads/conv/conv.h"
#include "workloads/gemm/gemm.h"
#include "workloads/infer/inference.h"
#include "workloads/ppo/ppo.h"

namespace trainbench {

// The register of workloads.
using Problem = std::variant<Gemm, Conv, Ppo, Inference, Allreduce>;

// Where the data lies between runs. With `host`, a GPU pays for the upload and the read-back.
enum class Placement { resident, host };

struct Case {
  Problem problem;
  Math math = Math::f32;
  Placement data = Placement::resident;
  std::string preset;  // the name that it was derived from, if any

  bool operator==(const Case&) const = default;
};

// Throws InputError.
Case parse_case(std::string_view text);
// The canonical spelling, by which dashboards name their series.
std::string spell(const Case& one);
// Every key with its value, defaults too, for workers that have no parser of cases.
std::map<std::string, std::string> spell_fields(const Case& one);
std::string_view workload_name(const Case& one);

int revision(const Case& one);
// Times and FLOPs are reported for one unit: a product, a convolution case or a PPO update.
double flops(const Case& one);
Index units_per_run(const Case& one);
// The size of the vector, if all that the case does is to sum one over the ranks.
std::optional<double> reduced_bytes(const Case& one);

// What so many ranks compute together. Throws InputError if they cannot.
Case on_ranks(Case one, int ranks, Scaling scaling);

Shapes input_shapes(const Case& one);
Shapes output_shapes(const Case& one);
// Inputs and outputs together.
double tensor_bytes(const Case& one);
// What one process needs to run or to check the case; an estimate from above.
double process_bytes(const Case& one);

// Seeded inputs, and what the float64 reference makes of them.
Trial make_trial(const Case& one, std::uint64_t seed);
// The reference for given inputs, whole: without projections.
Expectations expect(const Case& one, const Tensors& inputs);

}  // namespace trainbench
