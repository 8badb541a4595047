#include "bench/advise/question.h"

#include <algorithm>
#include <set>

#include "bench/measure/other_precisions.h"
#include "workloads/input_error.h"
#include "workloads/models/user_model.h"
#include "workloads/text.h"

namespace trainbench {
namespace {

Index& batch_in(Case& the_case) {
  if (auto* ppo = std::get_if<Ppo>(&the_case.problem)) return ppo->batch;
  if (auto* gemm = std::get_if<Gemm>(&the_case.problem)) return gemm->m;
  if (auto* conv = std::get_if<Conv>(&the_case.problem)) return conv->n;
  if (auto* model = std::get_if<Model>(&the_case.problem)) return model->sizes.batch;
  throw InputError("only a model, or a ppo, gemm or conv case can be swept");
}

void set_width(Case& the_case, Index width) {
  if (std::holds_alternative<Model>(the_case.problem)) throw InputError("a model has no one width");
  if (auto* ppo = std::get_if<Ppo>(&the_case.problem)) std::ranges::fill(ppo->hidden, width);
  if (auto* gemm = std::get_if<Gemm>(&the_case.problem)) gemm->n = gemm->k = width;
  if (auto* conv = std::get_if<Conv>(&the_case.problem)) conv->c = conv->k = width;
}

// As it is timed at that batch.
Case with_batch(const Case& asked, Index batch) {
  Case the_case = at_batch(asked, batch);
  if (auto* ppo = std::get_if<Ppo>(&the_case.problem)) {
    // Several updates a run matter only where one is short.
    constexpr double flops_per_run = 2e8;
    ppo->updates = std::clamp<Index>(std::llround(flops_per_run / ppo->flops()), 1, ppo->updates);
    // The simulator is on the CPU, so every minibatch is uploaded.
    the_case.data = Placement::host;
  }
  return the_case;
}

// A step can take seconds, and each size has its own reference.
std::set<Index> model_ladder(const Case& the_case) {
  constexpr double max_flops = 1e11;
  const UserModel* user = user_model(the_case);
  if (user != nullptr && !user->batch) return {};
  const Index batch = batch_of(the_case);
  // Batch norm needs two samples.
  std::set<Index> batches{std::min(batch, std::max<Index>(batch / 4, 2))};
  if (4 * flops(the_case) <= max_flops) batches.insert(4 * batch);
  return batches;
}

// Powers of four, as far as the slowest CPU path takes a fraction of a second.
std::set<Index> batch_ladder(const Case& the_case) {
  if (std::holds_alternative<Model>(the_case.problem)) return model_ladder(the_case);
  constexpr double max_flops = 4e9;
  constexpr Index max_batch = 65'536;
  constexpr std::size_t least_rungs = 3;
  std::set<Index> batches;
  for (Index batch = std::holds_alternative<Conv>(the_case.problem) ? 1 : 64; batch <= max_batch;
       batch *= 4) {
    const bool is_cheap = flops(with_batch(the_case, batch)) <= max_flops;
    if (is_cheap || (batch < batch_of(the_case) && batches.size() < least_rungs))
      batches.insert(batch);
  }
  return batches;
}

void add_new_case(const SelectedCase& selected, std::vector<SelectedCase>& cases) {
  const auto same = std::ranges::find(cases, selected.the_case, &SelectedCase::the_case);
  if (same == cases.end()) return cases.push_back(selected);
  same->named |= selected.named;
}

}  // namespace

Index batch_of(const Case& the_case) {
  if (const UserModel* user = user_model(the_case)) return user->batch.value_or(user->samples);
  Case copy = the_case;
  return batch_in(copy);
}

std::string batch_key(const Case& the_case) {
  if (std::holds_alternative<Gemm>(the_case.problem)) return "m";
  return std::holds_alternative<Conv>(the_case.problem) ? "n" : "batch";
}

Case at_batch(Case the_case, Index batch) {
  const UserModel* user = user_model(the_case);
  if (user == nullptr) {
    batch_in(the_case) = batch;
  } else if (batch != batch_of(the_case)) {
    if (!user->batch) throw InputError(user->spelling + " has no key batch");
    std::get<Model>(the_case.problem).user = user->with_batch(batch);
  }
  return the_case;
}

std::string unit_of(const Case& the_case) {
  if (std::holds_alternative<Ppo>(the_case.problem)) return "step";
  if (std::holds_alternative<Model>(the_case.problem)) return "step";
  return std::holds_alternative<Gemm>(the_case.problem) ? "product" : "convolution";
}

std::vector<SweepSize> sweep_sizes(const Question& question) {
  std::set<Index> widths(question.widths.begin(), question.widths.end());
  widths.insert(0);
  std::vector<SweepSize> sizes;
  for (const Index width : widths) {
    Case shaped = question.the_case;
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
      const Case sized = with_batch(shaped, batch);
      // Read back, so that a size which makes no valid case is refused.
      sizes.push_back(
          {width, batch, user_model(sized) ? sized : parse_case(spell(sized)), inference});
    }
  }
  return sizes;
}

std::vector<SelectedCase> sweep_cases(const Question& question) {
  std::vector<SelectedCase> cases;
  const auto add = [&](const Case& the_case, bool is_own) {
    add_new_case({the_case, 1, is_own}, cases);
  };
  for (const SweepSize& size : sweep_sizes(question)) {
    if (size.inference) add(*size.inference, size.width == 0);
    add(size.the_case, size.width == 0 && size.batch == batch_of(question.the_case));
  }
  return cases;
}

std::vector<SelectedCase> sweep_cases(const std::vector<Question>& questions) {
  std::vector<SelectedCase> cases;
  for (const Question& question : questions) {
    for (const SelectedCase& selected : sweep_cases(question)) add_new_case(selected, cases);
  }
  return cases;
}

Question in_precision(Question question, Math math) {
  question.the_case.math = math;
  question.widths.clear();
  return question;
}

void add_other_precisions(const std::vector<Question>& questions, std::vector<Math> precisions,
                          const std::vector<SelectedBackend>& backends, const Cpu& cpu,
                          std::vector<SelectedCase>& cases) {
  const bool are_named = !precisions.empty();
  if (!are_named) precisions = {Math::tf32, Math::bf16};
  // Without instructions for it, a framework emulates it, many times slower than float32.
  const bool cpu_has_bf16 = std::ranges::any_of(
      cpu.features, [](const std::string& feature) { return contains(feature, "bf16"); });
  for (const Question& question : questions) {
    for (const Math math : precisions) {
      if (math == question.the_case.math) continue;
      for (SelectedCase selected : sweep_cases(in_precision(question, math))) {
        Case asked = selected.the_case;
        asked.math = question.the_case.math;
        selected.asked_for = spell(asked);
        selected.named = false;
        selected.on_cpus_too = is_narrow(math) && (are_named || cpu_has_bf16);
        const auto runs = [&](const SelectedBackend& it) { return takes_part(it, selected); };
        if (std::ranges::any_of(backends, runs)) add_new_case(selected, cases);
      }
    }
  }
}

}  // namespace trainbench
