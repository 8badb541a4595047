#include "bench/advise/sentences.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "bench/advise/gpu_sentences.h"
#include "bench/advise/points.h"
#include "reports/statistics/comparison.h"
#include "reports/statistics/sweep.h"
#include "reports/words.h"

namespace trainbench {
namespace {

using Ranking = std::vector<const SweepPoint*>;

// `subject` opens the sentence.
Answer backend_answer(const Advice& advice, std::string subject, const Ranking& ranked,
                      double margin) {
  // Another precision may be faster, and f32 is the one that a case's name leaves out.
  if (advice.math == "f32" && !advice.other_precisions.empty()) subject += " in f32";
  const SweepPoint& best = *ranked[0];
  const std::string pace = fmt::format("{} {}s/s", rate_text(best), advice.unit);
  Answer answer{"Which back end", point_name(best)};
  if (ranked.size() == 1) {
    answer.detail = fmt::format("{}, {} makes {}; no other back end has a time.", subject,
                                path_name(best), pace);
    return answer;
  }
  if (const Estimate lead = speedup_over(*ranked[1], best);
      judge(lead, margin) == Verdict::faster) {
    answer.detail = fmt::format("{}, {} is fastest: {}, which is {} the speed of {}", subject,
                                path_name(best), pace, speedup_text(lead), point_name(*ranked[1]));
  } else {
    answer.headline += " or " + point_name(*ranked[1]);
    answer.detail = fmt::format("{}, {} and {} are fastest, too close to tell apart: {}", subject,
                                path_name(best), path_name(*ranked[1]), pace);
  }
  if (ranked.size() > 2) {
    answer.detail +=
        fmt::format(", and {}x that of the slowest, {}",
                    figure(speedup_over(*ranked.back(), best).value), point_name(*ranked.back()));
  }
  answer.detail += '.';
  return answer;
}

// Whether the best CPU back end gains from more than its fewest threads.
Answer threads_answer(const Points& points, std::int64_t batch, double margin) {
  const SweepPoint* best = best_of_each_kind(points, 0, batch).cpu;
  if (best == nullptr) return {};
  Ranking own;
  for (const SweepPoint& point : points) {
    if (point.backend == best->backend && point.case_name == best->case_name && point.width == 0) {
      own.push_back(&point);
    }
  }
  if (own.size() < 2) return {};
  std::ranges::sort(own, {}, &SweepPoint::threads);
  const SweepPoint& more = best == own[0] ? *own.back() : *best;
  const Estimate gain = speedup_over(*own[0], more);
  const bool helps = judge(gain, margin) == Verdict::faster;
  return {"How many threads",
          counted(best->threads, "thread") + (helps || best == own[0] ? "" : ", by no clear lead"),
          fmt::format("More threads {} at this batch: {} give {} {} the speed of {}, an efficiency "
                      "of {}.",
                      helps ? "help" : "bring no clear gain", more.threads, best->backend,
                      speedup_text(gain), own[0]->threads,
                      share_text(gain.value * own[0]->threads / more.threads))};
}

// In samples a second.
Estimate rate_gain(const SweepPoint& baseline, const SweepPoint& candidate) {
  const auto samples = [](const SweepPoint& point) {
    return point.figures->samples_per_second * point.seconds->value;
  };
  const double growth = samples(candidate) / samples(baseline);
  const Estimate speedup = speedup_over(baseline, candidate);
  return {growth * speedup.value, growth * speedup.low, growth * speedup.high};
}

Answer batch_answer(const Advice& advice, const Points& points, double margin) {
  const std::vector<std::int64_t> batches = batches_of(points);
  if (batches.size() < 2) return {};
  const SweepPoint& best = *advice.recommended;
  std::string detail = fmt::format("Batch {} makes {} on {}", best.batch,
                                   sample_rate_text(best, advice), point_name(best));
  std::string headline = fmt::format("Batch {}", best.batch);
  const bool is_own_other =
      advice.batch != best.batch && std::ranges::count(batches, advice.batch) > 0;
  if (const std::int64_t other = is_own_other ? advice.batch : batches[0]; other != best.batch) {
    const Estimate gain = rate_gain(*ranking(points, 0, other)[0], best);
    detail += fmt::format(", {} the rate at batch {}", speedup_text(gain), other);
    if (other < best.batch && judge(gain, margin) != Verdict::faster)
      headline += ", by no clear lead";
  }
  detail += best.batch == batches.back()
                ? ". It is the largest that was timed; --batches tries more."
                : fmt::format(". No larger one, up to {}, was {} faster.", batches.back(),
                              share_text(worthwhile_gain));
  return {"Which batch", headline, detail + " What the batch does to learning is not measured."};
}

std::string memory_sentence(const MemoryFit& fit) {
  std::string text = fmt::format("On {}, batch {} is the largest that ran, in {}",
                                 machine_backend(fit.backend, fit.machine), fit.largest_batch_run,
                                 bytes_text(static_cast<double>(fit.peak_memory_bytes)));
  if (fit.too_large_batch) text += fmt::format(", and {} ran out of memory", *fit.too_large_batch);
  if (!fit.largest_batch) return text + '.';
  return text +
         fmt::format(". If memory goes on growing by {} a sample, about {} fit in the {}'s {}.",
                     bytes_text(*fit.bytes_per_sample), with_commas(*fit.largest_batch),
                     fit.gpu ? "GPU" : "machine",
                     bytes_text(static_cast<double>(*fit.memory_bytes)));
}

// Of the best path on each side, the recommended one first.
Answer memory_answer(const Advice& advice, const Points& points) {
  const auto [cpu, gpu] = best_of_each_kind(points, 0, advice.recommended->batch);
  Answer answer{"The largest batch that fits"};
  for (const SweepPoint* point : advice.recommended->gpu ? Ranking{gpu, cpu} : Ranking{cpu, gpu}) {
    for (const MemoryFit& fit : advice.memory) {
      if (point == nullptr || fit.backend != point->backend || fit.machine != point->machine)
        continue;
      answer.detail += (answer.detail.empty() ? "" : " ") + memory_sentence(fit);
      if (!answer.headline.empty()) continue;
      answer.headline = fit.largest_batch
                            ? "About " + with_commas(*fit.largest_batch) + ", projected"
                            : "At least " + with_commas(fit.largest_batch_run);
    }
  }
  return answer;
}

// The fastest path, the other side's, and the cheapest.
Answer samples_answer(const Advice& advice, const Points& points) {
  if (!advice.samples) return {};
  const std::int64_t batch = advice.recommended->batch;
  const Ranking ranked = ranking(points, 0, batch);
  const auto [cpu, gpu] = best_of_each_kind(points, 0, batch);
  const SweepPoint* cheapest = std::ranges::min(ranked, {}, [](const SweepPoint* point) {
    return point->figures->total_cost.value_or(HUGE_VAL);
  });
  const auto outlay = [](const SweepPoint& point) {
    const std::optional<double> cost = point.figures->total_cost;
    return duration_text(*point.figures->total_seconds) +
           (cost ? " at a cost of " + cost_text(*cost) : "");
  };
  std::vector<std::string> parts;
  for (const SweepPoint* point : ranked) {
    if (point != cpu && point != gpu && point != cheapest) continue;
    parts.push_back(outlay(*point) + " on " + point_name(*point));
  }
  const std::string samples = with_commas(*advice.samples) + ' ' + samples_word(advice);
  return {samples, outlay(*ranked[0]),
          fmt::format("At batch {}, {} take {}, start-up included.", batch, samples,
                      fmt::join(parts, ", or "))};
}

std::string cost_sentence(const Advice& advice, Ranking ranked) {
  std::erase_if(ranked, [](const SweepPoint* point) { return !point->cost_per_million; });
  if (ranked.empty()) return "";
  std::ranges::stable_sort(ranked, {}, &SweepPoint::cost_per_million);
  constexpr std::size_t max_named = 3;
  std::vector<std::string> costs;
  for (std::size_t i = 0; i < std::min(ranked.size(), max_named); ++i) {
    costs.push_back(cost_text(*ranked[i]->cost_per_million) + " on " + point_name(*ranked[i]));
  }
  return fmt::format("At batch {} and your prices, a million {}s cost {}.", advice.batch,
                     advice.unit, fmt::join(costs, ", "));
}

// What the case's own batch says, with which the sentences open.
std::vector<std::string> own_batch_sentences(const Advice& advice, const Points& points,
                                             double margin) {
  const Ranking ranked = ranking(points, 0, advice.batch);
  if (ranked.empty())
    return {fmt::format("No back end has a time for {} itself.", advice.case_name)};
  const std::string fastest =
      backend_answer(advice, "For " + advice.case_name, ranked, margin).detail;
  return {fastest, threads_answer(points, advice.batch, margin).detail};
}

}  // namespace

void put_in_words(Advice& advice, double margin) {
  const Points points = points_as_asked(advice);
  std::vector<Answer> answers = gpu_answers(advice, margin);
  if (advice.recommended) {
    answers.insert(answers.begin(), batch_answer(advice, points, margin));
    answers.insert(answers.end(), {memory_answer(advice, points), samples_answer(advice, points)});
  }
  std::vector<std::string> sentences = own_batch_sentences(advice, points, margin);
  for (const Answer& answer : answers) sentences.push_back(answer.detail);
  if (has_gpu_point(advice)) {
    if (advice.best_precision->crossover.gpu_wins == GpuWins::unmeasured) {
      sentences.push_back(crossover_sentence(advice, advice.crossover));
    }
    for (const Crossover& crossover : advice.by_width) {
      sentences.push_back(crossover_sentence(advice, crossover));
    }
  }
  sentences.push_back(cost_sentence(advice, ranking(points, 0, advice.batch)));
  if (advice.epochs > 0) {
    sentences.push_back(fmt::format(
        "A step counts inference for {} at once, {} of updates and a GPU's transfers, but not your "
        "simulator.",
        counted(advice.environments, "environment"), counted(advice.epochs, "epoch")));
  }
  if (advice.recommended) {
    const std::int64_t batch = advice.recommended->batch;
    const std::string subject =
        batch == advice.batch ? "For " + advice.case_name : fmt::format("At batch {}", batch);
    answers.insert(answers.begin() + 1,
                   {threads_answer(points, batch, margin),
                    backend_answer(advice, subject, ranking(points, 0, batch), margin)});
  }
  std::erase(sentences, "");
  std::erase_if(answers, [](const Answer& answer) { return answer.detail.empty(); });
  advice.sentences = std::move(sentences);
  advice.answers = std::move(answers);
}

}  // namespace trainbench
