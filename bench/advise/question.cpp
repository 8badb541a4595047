#include "bench/advise/question.h"

#include <algorithm>
#include <set>

#include "workloads/input_error.h"

namespace trainbench {
namespace {

Index& batch_in(Case& one) {
  if (auto* ppo = std::get_if<Ppo>(&one.problem)) return ppo->batch;
  if (auto* gemm = std::get_if<Gemm>(&one.problem)) return gemm->m;
  if (auto* conv = std::get_if<Conv>(&one.problem)) return conv->n;
  throw InputError("only a ppo, gemm or conv case can be swept");
}

void set_width(Case& one, Index width) {
  if (auto* ppo = std::get_if<Ppo>(&one.problem)) std::ranges::fill(ppo->hidden, width);
  if (auto* gemm = std::get_if<Gemm>(&one.problem)) gemm->n = gemm->k = width;
  if (auto* conv = std::get_if<Conv>(&one.problem)) conv->c = conv->k = width;
}

Case with_batch(Case one, Index batch) {
  batch_in(one) = batch;
  if (auto* ppo = std::get_if<Ppo>(&one.problem)) {
    // Several updates a run matter only where one is short.
    constexpr double flops_per_run = 2e8;
    ppo->updates = std::clamp<Index>(std::llround(flops_per_run / ppo->flops()), 1, ppo->updates);
    // The simulator is on the CPU, so every minibatch is uploaded.
    one.data = Placement::host;
  }
  return one;
}

// Powers of four, as far as the slowest CPU path takes a fraction of a second.
std::set<Index> batch_ladder(const Case& one) {
  constexpr double max_flops = 4e9;
  constexpr Index max_batch = 65'536;
  constexpr std::size_t least_rungs = 3;
  std::set<Index> batches;
  for (Index batch = std::holds_alternative<Conv>(one.problem) ? 1 : 64; batch <= max_batch;
       batch *= 4) {
    const bool is_cheap = flops(with_batch(one, batch)) <= max_flops;
    if (is_cheap || (batch < batch_of(one) && batches.size() < least_rungs)) batches.insert(batch);
  }
  return batches;
}

}  // namespace

Index batch_of(const Case& one) {
  Case copy = one;
  return batch_in(copy);
}

std::string unit_of(const Case& one) {
  if (std::holds_alternative<Ppo>(one.problem)) return "step";
  return std::holds_alternative<Gemm>(one.problem) ? "product" : "convolution";
}

std::vector<SweepSize> sweep_sizes(const Question& question) {
  std::set<Index> widths(question.widths.begin(), question.widths.end());
  widths.insert(0);
  std::vector<SweepSize> sizes;
  for (const Index width : widths) {
    Case shaped = question.one;
    if (width > 0) set_width(shaped, width);
    std::set<Index> batches(question.batches.begin(), question.batches.end());
    if (batches.empty()) batches = batch_ladder(shaped);
    batches.insert(batch_of(shaped));

    std::optional<Case> inference;
    if (const auto* ppo = std::get_if<Ppo>(&shaped.problem)) {
      inference = {Inference::of(*ppo, question.environments), shaped.math, Placement::resident,
                   shaped.preset};
    }
    for (const Index batch : batches) {
      // Read back, so that a size which makes no valid case is refused.
      sizes.push_back({width, batch, parse_case(spell(with_batch(shaped, batch))), inference});
    }
  }
  return sizes;
}

std::vector<Task> sweep_tasks(const Question& question) {
  std::vector<Task> tasks;
  const auto add = [&](const Case& one, bool is_own) {
    if (std::ranges::count(tasks, one, &Task::one) == 0) tasks.push_back({one, 1, is_own});
  };
  for (const SweepSize& size : sweep_sizes(question)) {
    if (size.inference) add(*size.inference, size.width == 0);
    add(size.one, size.width == 0 && size.batch == batch_of(question.one));
  }
  return tasks;
}

}  // namespace trainbench
