#pragma once

#include <map>
#include <string>
#include <vector>

#include "bench/backends/selected_backend.h"
#include "bench/measure/job.h"
#include "workloads/balance_ball/plate.h"

namespace trainbench {

// What `bench advise` is asked.
struct Question {
  Case the_case;
  std::vector<Index> batches;  // empty: a ladder that suits the case
  std::vector<Index> widths;   // besides the case's own
  Index environments = balance_ball::plates;
  Index epochs = balance_ball::epochs;
  std::map<std::string, double> prices;  // of an hour, by a back end's label
  // For the back ends without one of their own.
  std::optional<double> cpu_price;
  std::optional<double> gpu_price;
  std::optional<double> absent_gpu_price;  // of the GPU that might be rented
  std::optional<Index> samples;            // whose time and cost are wanted
  bool has_own_batch = true;               // not if its batch was given as a range

  bool is_ppo() const { return std::holds_alternative<Ppo>(the_case.problem); }
};

// A model's batch, PPO's minibatch, a product's m or a convolution's n. Throws InputError for other
// workloads.
Index batch_of(const Case& the_case);
// The key that holds it.
std::string batch_key(const Case& the_case);
// Throws InputError.
Case at_batch(Case the_case, Index batch);
// What the advice counts: "step", "product" or "convolution".
std::string unit_of(const Case& the_case);

// The case at one size, with the decision that a PPO rollout takes at that size.
struct SweepSize {
  Index width = 0;  // 0: the case's own
  Index batch = 0;
  Case the_case;
  std::optional<Case> inference;
};

// The case's own size is always among them. Throws InputError.
std::vector<SweepSize> sweep_sizes(const Question& question);
// Every case of those sizes, once.
std::vector<SelectedCase> sweep_cases(const Question& question);
std::vector<SelectedCase> sweep_cases(const std::vector<Question>& questions);

// The same question at the case's own width, in another precision.
Question in_precision(Question question, Math math);
// Adds the sizes in the precisions that may be a side's best, for back ends that have been through
// preflight. `precisions` are those of --math, if it was given.
void add_other_precisions(const std::vector<Question>& questions, std::vector<Math> precisions,
                          const std::vector<SelectedBackend>& backends, const Cpu& cpu,
                          std::vector<SelectedCase>& cases);

}  // namespace trainbench
