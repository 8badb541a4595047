#include "bench/advise/gpu_case.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "bench/advise/points.h"
#include "bench/measure/reproduce.h"
#include "reports/statistics/comparison.h"

namespace trainbench {
namespace {

// The best GPU against the best CPU, at each batch that both have.
std::map<Index, Verdict> gpu_verdicts(const Points& points, Index width, double margin) {
  std::map<Index, Verdict> verdicts;
  for (const SweepPoint& point : points) {
    if (!point.gpu || point.width != width) continue;
    const auto [cpu, gpu] = best_of_each_kind(points, width, point.batch);
    if (cpu != nullptr) verdicts[point.batch] = judge(speedup_over(*cpu, *gpu), margin);
  }
  return verdicts;
}

Index runs_to_repay(const Advice& advice, const Points& points, Index width, Index batch) {
  const auto [cpu, gpu] = best_of_each_kind(points, width, batch);
  // An update comes with the inference for its share of the steps.
  const double units = advice.epochs > 0 ? static_cast<double>(batch) / advice.epochs : 1;
  const double saved = cpu->seconds->value * (1 - 1 / speedup_over(*cpu, *gpu).value) * units;
  return std::llround(
      std::ceil(std::max(0.0, gpu->startup_seconds - cpu->startup_seconds) / saved));
}

}  // namespace

Crossover find_crossover(const Advice& advice, const Points& points, Index width, double margin) {
  const std::map<Index, Verdict> verdicts = gpu_verdicts(points, width, margin);
  Crossover crossover{.width = width};
  if (verdicts.empty()) return crossover;

  bool gpu_ever_leads = false;
  for (const auto& [batch, verdict] : verdicts) {
    if (verdict == Verdict::slower) crossover.low = batch;
    // A lead that a larger batch does not repeat is not the crossover.
    crossover.high =
        verdict == Verdict::faster ? std::optional(crossover.high.value_or(batch)) : std::nullopt;
    gpu_ever_leads |= verdict == Verdict::faster;
  }
  if (!crossover.high) {
    const bool never = !gpu_ever_leads && crossover.low == verdicts.rbegin()->first;
    crossover.gpu_wins = never ? GpuWins::never : GpuWins::unclear;
    return crossover;
  }
  crossover.gpu_wins =
      crossover.high == verdicts.begin()->first ? GpuWins::always : GpuWins::from_batch;
  const bool leads_at_own = verdicts.contains(advice.batch) && advice.batch >= *crossover.high;
  crossover.repaid_at_batch = leads_at_own ? advice.batch : *crossover.high;
  crossover.repaid_after = runs_to_repay(advice, points, width, *crossover.repaid_at_batch);
  return crossover;
}

BestPrecision best_precision(const Advice& advice, double margin) {
  const Points points = points_in_any_precision(advice);
  const auto [cpu, gpu] = best_of_each_kind(points, 0, advice.batch);
  BestPrecision best{.crossover = find_crossover(advice, points, 0, margin)};
  if (cpu != nullptr) best.cpu_math = math_of(*cpu, advice);
  if (gpu != nullptr) best.gpu_math = math_of(*gpu, advice);
  if (cpu != nullptr && gpu != nullptr) best.speedup = speedup_over(*cpu, *gpu);
  return best;
}

std::vector<GpuTarget> gpu_targets(const Advice& advice, std::optional<double> gpu_price) {
  const Points points = points_in_any_precision(advice);
  std::vector<GpuTarget> targets;
  for (const Index batch : batches_of(points)) {
    const std::vector<const SweepPoint*> ranked = ranking(points, 0, batch);
    // It must be cheaper than the cheapest path, which need not be the fastest.
    const SweepPoint* cheapest = std::ranges::min(ranked, {}, [](const SweepPoint* point) {
      return point->cost_per_million > 0 ? *point->cost_per_million : HUGE_VAL;
    });
    const bool is_priced = gpu_price > 0 && cheapest->cost_per_million > 0;
    const SweepPoint& cpu = is_priced ? *cheapest : *ranked[0];
    GpuTarget& target = targets.emplace_back(
        GpuTarget{batch, cpu.backend, cpu.threads, math_of(cpu, advice), cpu.seconds->value});
    target.seconds =
        is_priced ? *cpu.cost_per_million / 1e6 / *gpu_price * 3600 : target.cpu_seconds;
    if (is_priced) target.price_ratio = target.cpu_seconds / target.seconds;
    target.flops_per_second = cpu.figures->flops / target.seconds;
  }
  return targets;
}

std::string gpu_command(const Question& question, const std::string& folder) {
  const auto [option, text] = selecting_option(question.the_case);
  std::vector<std::string> words{"bench", "advise", option, text};
  const auto add_list = [&](const char* name, const std::set<Index>& sizes) {
    if (!sizes.empty()) words.insert(words.end(), {name, fmt::to_string(fmt::join(sizes, ","))});
  };
  std::set<Index> batches;
  for (const SweepSize& size : sweep_sizes(question)) {
    if (size.width == 0) batches.insert(size.batch);
  }
  add_list("--batches", batches);
  add_list("--widths", {question.widths.begin(), question.widths.end()});
  if (question.is_ppo()) {
    add_list("--envs", {question.environments});
    add_list("--epochs", {question.epochs});
  }
  words.insert(words.end(), {"--out", folder});
  return shell_line(words);
}

}  // namespace trainbench
