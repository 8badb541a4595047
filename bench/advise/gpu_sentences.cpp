#include "bench/advise/gpu_sentences.h"

#include <fmt/format.h>

#include <algorithm>

#include "bench/advise/points.h"
#include "reports/statistics/comparison.h"
#include "reports/statistics/sweep.h"
#include "reports/words.h"

namespace trainbench {
namespace {

std::string crossover_clause(const Crossover& crossover) {
  switch (crossover.gpu_wins) {
    case GpuWins::never:
      return fmt::format("the GPU wins at no batch size measured, up to {}", *crossover.low);
    case GpuWins::always:
      return fmt::format("the GPU wins at every batch size measured, from {} up", *crossover.high);
    case GpuWins::from_batch:
      return crossover.low
                 ? fmt::format("the GPU overtakes the CPU between batch {} and batch {}",
                               *crossover.low, *crossover.high)
                 : fmt::format("the GPU wins from batch {}, and the CPU is nowhere clearly ahead",
                               *crossover.high);
    case GpuWins::unclear:
      return "the GPU has no clear lead that lasts to the largest batch; a longer --time or larger "
             "--batches may settle it";
    case GpuWins::unmeasured:
      break;
  }
  return "no batch size has both a CPU and a GPU time, so there is no crossover to give";
}

std::string crossover_headline(const Crossover& crossover) {
  if (crossover.gpu_wins == GpuWins::from_batch)
    return fmt::format("From batch {}", *crossover.high);
  if (crossover.gpu_wins == GpuWins::always) return "At every batch measured";
  return crossover.gpu_wins == GpuWins::never ? "At no batch measured" : "Too close to call";
}

Answer target_answer(const Advice& advice) {
  const std::string settle = fmt::format(
      "To settle it, run the command below on a rented GPU, and then this one with --with {}.",
      advice.gpu_command.substr(advice.gpu_command.rfind(' ') + 1));
  Answer answer{"What a GPU must reach", "Not known", "No GPU was measured. " + settle,
                advice.gpu_command};
  if (!advice.recommended) return answer;
  const GpuTarget& target =
      *std::ranges::find(advice.gpu_targets, advice.recommended->batch, &GpuTarget::batch);
  const std::string time = fmt::format("{} a {}", duration_text(target.seconds), advice.unit);
  const std::string rate = flop_rate_text(target.flops_per_second);
  const std::string cpu = fmt::format("{} in {}", target.backend, target.math);
  answer.headline = fmt::format("Under {}, at {}", time, rate);
  answer.detail =
      target.price_ratio
          ? fmt::format(
                "No GPU was measured. At {} the CPU's price, one pays at batch {} only below {}, "
                "which is a sustained {}; {} takes {}. {}",
                ratio_text(*target.price_ratio), target.batch, time, rate, cpu,
                duration_text(target.cpu_seconds), settle)
          : fmt::format(
                "No GPU was measured. To beat {} at batch {}, one must take under {}, which is a "
                "sustained {}; --price cpu=PER_HOUR,gpu=PER_HOUR says what it must reach to pay. "
                "{}",
                cpu, target.batch, time, rate, settle);
  return answer;
}

// Nothing if the case's own precision is the only one that has times.
std::optional<Answer> precision_answer(const Advice& advice, double margin) {
  const Points points = points_in_any_precision(advice);
  const auto [cpu, gpu] = best_of_each_kind(points, 0, advice.batch);
  if (advice.other_precisions.empty() || cpu == nullptr) return std::nullopt;
  const BestPrecision& best = *advice.best_precision;
  if (gpu != nullptr) {
    return Answer{
        "Each side at its best precision",
        fmt::format("GPU in {}: {} the CPU in {}", best.gpu_math, ratio_text(best.speedup->value),
                    best.cpu_math),
        fmt::format("With each side at its best precision, {} in {} has {} the speed of {} in {} "
                    "at batch {}, and {}.",
                    machine_backend(gpu->backend, gpu->machine), best.gpu_math,
                    speedup_text(*best.speedup), cpu->backend, best.cpu_math, advice.batch,
                    crossover_clause(best.crossover))};
  }
  Answer answer{"The CPU's best precision", best.cpu_math};
  const SweepPoint* own = best_of_each_kind(advice.sweep, 0, advice.batch).cpu;
  if (own == nullptr) {
    answer.detail = fmt::format("No CPU back end has a time in {}, so {} stands in for it.",
                                advice.math, best.cpu_math);
  } else if (const Estimate gain = speedup_over(*own, *cpu);
             judge(gain, margin) == Verdict::faster) {
    answer.detail = fmt::format("At batch {}, {} has {} the speed of {} in {}.", advice.batch,
                                point_name(*cpu), speedup_text(gain), own->backend, advice.math);
  } else {
    answer.headline = advice.math;
    answer.detail = fmt::format("At batch {}, no other precision is clearly faster than {}.",
                                advice.batch, advice.math);
  }
  return answer;
}

}  // namespace

std::string crossover_sentence(const Advice& advice, const Crossover& crossover) {
  std::string text =
      crossover.width > 0 ? fmt::format("At width {}, ", crossover.width) : "At this width, ";
  text += crossover_clause(crossover) + '.';
  if (!crossover.repaid_after) return text;
  if (crossover.repaid_after == 0) return text + " It starts no later than the CPU.";
  return text + fmt::format(" At batch {}, its start-up is repaid after {} {}{}.",
                            *crossover.repaid_at_batch, with_commas(*crossover.repaid_after),
                            advice.epochs > 0 ? "update" : advice.unit,
                            crossover.repaid_after == 1 ? "" : "s");
}

std::vector<Answer> gpu_answers(const Advice& advice, double margin) {
  std::vector<Answer> answers;
  if (advice.crossover.gpu_wins != GpuWins::unmeasured) {
    answers.push_back({"Where a GPU wins in " + advice.math, crossover_headline(advice.crossover),
                       crossover_sentence(advice, advice.crossover)});
  }
  if (!has_gpu_point(advice)) answers.push_back(target_answer(advice));
  if (const auto answer = precision_answer(advice, margin)) answers.push_back(*answer);
  return answers;
}

}  // namespace trainbench
