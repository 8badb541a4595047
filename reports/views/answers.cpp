#include "reports/views/answers.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "reports/run/names.h"
#include "reports/statistics/comparison.h"
#include "reports/statistics/sweep.h"
#include "reports/statistics/training_summary.h"
#include "reports/views/sweep_views.h"
#include "reports/views/tables.h"
#include "reports/words.h"

namespace trainbench {
namespace {

// "3 faster, 1 same"
template <class TableRow, Named Enum>
std::string tally_text(const std::vector<TableRow>& rows, Enum TableRow::* member) {
  std::map<Enum, int> counts;
  for (const TableRow& row : rows) ++counts[row.*member];
  std::vector<std::string> parts;
  for (const auto& [word, count] : counts) {
    parts.push_back(fmt::format("{} {}", count, name_of(word)));
  }
  return parts.empty() ? "none" : fmt::format("{}", fmt::join(parts, ", "));
}

std::vector<Answer> compare_answers(const Run& run) {
  std::vector<Answer> found{
      {run.sides ? fmt::format("{} against {}", run.sides->candidate, run.sides->baseline) : "",
       "Cases: " + tally_text(run.comparisons, &Comparison::verdict),
       fmt::format("{} Changes within {:g}% count as the same.",
                   run.drift ? "The times are unpaired: they come from separate runs."
                             : "Timed in paired rounds.",
                   100 * run.margin)}};
  constexpr std::size_t most_regressions = 3;
  std::vector<const Comparison*> regressions = regressions_of(run);
  regressions.resize(std::min(regressions.size(), most_regressions));
  for (const Comparison* slower : regressions) {
    const Estimate& speedup = *slower->speedup;
    std::string detail = fmt::format("The interval is from {} to {}.", gain_text(1 / speedup.high),
                                     gain_text(1 / speedup.low));
    if (slower->baseline_seconds && slower->candidate_seconds) {
      detail = fmt::format("It takes {} against {}. {}", duration_text(*slower->candidate_seconds),
                           duration_text(*slower->baseline_seconds), detail);
    }
    found.insert(found.end() - 1,
                 {key_text(slower->key, true), change_text(*slower, run), detail, "", "slower"});
  }
  if (run.outcome) {
    const std::string verdict(name_of(run.outcome->verdict));
    found.insert(found.begin(), {"Outcome", verdict, run.outcome->reason, "", verdict});
  }
  for (const Summary& mean : run.summary) {
    found.push_back(
        {fmt::format("{} on {}", mean.candidate, parallelism_text(mean.threads, mean.ranks)),
         verdict_text(mean.speedup, mean.verdict),
         fmt::format("The geometric mean of {}.", counted(mean.cases, "case"))});
  }
  return found;
}

std::vector<Answer> self_check_answers(const Run& run) {
  std::vector<Answer> found;
  for (const SelfCheck& check : run.self_checks) {
    found.push_back(
        {fmt::format("{} against itself, {}", check.backend, key_text(check.key, true)),
         fmt::format("{} in {}", counted(check.false_alarms, "false alarm"),
                     counted(check.trials, "trial")),
         fmt::format("The smallest change that {} can detect is about {:.1f}%.",
                     duration_text(check.budget_seconds), 100 * check.smallest_change)});
  }
  return found;
}

std::vector<Answer> training_answers(const Run& run) {
  std::vector<Answer> found;
  for (const std::span<const Result> rows : rows_by_key(run.results)) {
    std::vector<TrainingSummary> ranking = summarise_trainings(rows);
    if (ranking.empty()) continue;
    std::ranges::sort(ranking, std::greater(), &TrainingSummary::steps_per_second);
    const TrainingSummary& best = ranking[0];
    const std::string topic = key_text(rows[0].key, true);
    found.push_back({topic, fmt::format("{} makes {} steps/s", best.backend(),
                                        whole_text(best.steps_per_second))});
    if (ranking.size() > 1) {
      found.back().detail = fmt::format("That is {}x the speed of {}, which is next.",
                                        figure(best.steps_per_second / ranking[1].steps_per_second),
                                        ranking[1].backend());
    }
    found.push_back({topic,
                     best.backend() + (best.seconds ? " learns in " + duration_text(*best.seconds)
                                                    : " misses the goal"),
                     fmt::format("On the median seed; {} of {} reached the goal.", best.reached,
                                 counted(std::ssize(best.rows), "seed"))});
  }
  return found;
}

std::vector<Answer> play_answers(const Run& run) {
  std::vector<Answer> found;
  for (const Result& row : run.results) {
    if (!row.training || !row.training->score) continue;
    found.push_back({row.training->checkpoint, "A mean return of " + figure(*row.training->score)});
  }
  return found;
}

bool is_in_recommendation(const Answer& answer) {
  return answer.topic.starts_with("Which ") || answer.topic == "How many threads";
}

// One for each of several cases.
std::vector<Answer> case_summaries(const Run& run) {
  std::vector<Answer> found;
  for (const Advice* advice : run.all_advice()) {
    const std::string recommendation = recommendation_text(*advice);
    Answer& summary = found.emplace_back(
        Answer{advice->case_name, recommendation.empty() ? "No time" : recommendation});
    for (const Answer& answer : advice->answers) {
      if (is_in_recommendation(answer)) continue;
      summary.detail += fmt::format("{}{}: {}.", summary.detail.empty() ? "" : " ", answer.topic,
                                    answer.headline);
    }
  }
  return found;
}

// The fastest back end's total, on each count of threads and ranks.
std::vector<Answer> total_answers(const Run& run) {
  const std::string title = totals_title(run);
  std::map<Key, const Total*> fastest;
  for (const Total& total : run.totals) {
    if (!total.seconds) continue;
    const Total*& best = fastest[{title, total.threads, total.ranks}];
    if (best == nullptr || total.seconds->value < best->seconds->value) best = &total;
  }
  std::vector<Answer> found;
  for (const auto& [key, total] : fastest) {
    std::string detail = counted(total->cases, "case") + ", each times its count";
    if (total->cases_left_out > 0) {
      detail += fmt::format(", without {} that nothing timed", total->cases_left_out);
    }
    if (const std::string covered = coverage_text(*total); !covered.empty()) {
      detail += "; they cover " + covered;
    }
    if (total->speedup) {
      detail += fmt::format("; {} the speed of {}", speedup_text(*total->speedup), total->baseline);
    }
    found.push_back({key_text(key, true),
                     total->backend + " takes " + duration_text(total->seconds->value),
                     detail + '.'});
  }
  return found;
}

// For each of the first keys with several ranks, what they buy its fastest back end.
std::vector<Answer> scale_out_answers(const Run& run) {
  constexpr std::size_t most_answers = 4;
  std::vector<Answer> found;
  for (const std::span<const Result> rows : rows_by_key(run.results)) {
    if (rows[0].key.ranks == 1 || found.size() == most_answers) continue;
    const Result& fastest = *std::ranges::min_element(
        rows, {}, [](const Result& row) { return value_of(row.seconds).value_or(HUGE_VAL); });
    for (const ScaleOut& gain : run.scale_out) {
      if (gain.key != fastest.key || gain.backend != fastest.backend || !gain.speedup) continue;
      found.push_back({key_text(gain.key, true),
                       fmt::format("{} has {}x the speed of one rank", gain.backend,
                                   figure(gain.speedup->value)),
                       fmt::format("That is an efficiency of {:.0f}%.",
                                   100 * gain.speedup->value / gain.key.ranks)});
    }
  }
  return found;
}

Answer skipped_lines_answer(const std::vector<SkippedLine>& lines) {
  double share = 0;
  for (const SkippedLine& line : lines) share += line.time_share.value_or(0);
  return {"Shape files", counted(std::ssize(lines), "line") + " skipped",
          share > 0 ? fmt::format("They took {:.1f}% of the logged time.", 100 * share)
                    : "No case computes the same."};
}

std::vector<Answer> answers_by_kind(const Run& run) {
  if (!run.further_advice.empty()) return case_summaries(run);
  if (run.advice) return advice_answers(*run.advice);
  if (run.kind == "compare") return compare_answers(run);
  if (run.kind == "self-check") return self_check_answers(run);
  if (run.kind == "train") return training_answers(run);
  if (run.kind == "play") return play_answers(run);
  std::vector<Answer> found = sweep_answers(run);
  // A mean over a sweep's sizes would only blur what that says.
  const bool is_all_swept = std::ranges::all_of(run.results, [&](const Result& row) {
    return std::ranges::any_of(run.sweeps, [&](const Sweep& sweep) {
      return std::ranges::count(sweep.cases, row.key.case_name) > 0;
    });
  });
  if (found.empty() || !is_all_swept) {
    std::ranges::copy(workload_answers(run), std::back_inserter(found));
  }
  std::ranges::copy(thread_answers(run), std::back_inserter(found));
  return found;
}

}  // namespace

std::vector<Answer> answers(const Run& run) {
  std::vector<Answer> found = answers_by_kind(run);
  if (found.empty()) found.push_back({"Results", tally_text(run.results, &Result::status)});
  std::ranges::copy(scale_out_answers(run), std::back_inserter(found));
  std::ranges::copy(total_answers(run), std::back_inserter(found));
  if (!run.skipped.empty()) found.push_back(skipped_lines_answer(run.skipped));
  return found;
}

std::vector<Answer> advice_answers(const Advice& advice) {
  std::vector<Answer> found = advice.answers;
  std::vector<std::string> others;
  for (const std::string& sentence : advice.sentences) {
    if (std::ranges::count(found, sentence, &Answer::detail) == 0) others.push_back(sentence);
  }
  if (others.empty()) return found;
  // A run of the first releases has only its sentences.
  const bool opens = found.empty();
  found.push_back({opens ? advice.case_name : "Also", opens ? others[0] : "",
                   fmt::to_string(fmt::join(others.begin() + (opens ? 1 : 0), others.end(), " "))});
  return found;
}

std::string recommendation_text(const Advice& advice) {
  if (!advice.recommended || !advice.recommended->figures) return "";
  const SweepPoint& point = *advice.recommended;
  return fmt::format("Batch {} on {}{}: {}", point.batch, point_name(point),
                     point.gpu ? "" : " with " + counted(point.threads, "thread"),
                     sample_rate_text(point, advice));
}

bool is_featured(const Key& key, const Run& run, bool on_any_threads) {
  return !run.advice || std::ranges::any_of(run.all_advice(), [&](const Advice* advice) {
    const std::optional<SweepPoint>& point = advice->recommended;
    return point && point->case_name == key.case_name &&
           (on_any_threads || point->threads == key.threads);
  });
}

std::vector<const Comparison*> regressions_of(const Run& run) {
  std::vector<const Comparison*> slower;
  for (const Comparison& comparison : run.comparisons) {
    if (comparison.verdict == Verdict::slower && comparison.speedup) slower.push_back(&comparison);
  }
  std::ranges::stable_sort(slower, {}, [](const Comparison* it) { return it->speedup->value; });
  return slower;
}

std::string change_text(const Comparison& comparison, const Run& run) {
  const double speedup = comparison.speedup->value;
  const bool is_of_saved_runs = !comparison.paired && run.sides && run.results.empty();
  return fmt::format("{}{} is {} {}", comparison.candidate,
                     is_of_saved_runs ? " in " + run.sides->candidate : "",
                     gain_text(std::max(speedup, 1 / speedup)), speedup < 1 ? "slower" : "faster");
}

std::string run_title(const Run& run) {
  const std::map<std::string, std::string> titles{
      {"run", "Benchmark"},  {"verify", "Verification"}, {"compare", "Comparison"},
      {"train", "Training"}, {"advise", "Advice"},       {"self-check", "Self-check"},
      {"play", "Play"}};
  return titles.contains(run.kind) ? titles.at(run.kind) : run.kind;
}

std::string started_text(const Run& run) {
  constexpr std::size_t date_size = 10;
  if (run.started.size() != std::string_view("2026-03-01T02:00:00Z").size()) return run.started;
  return run.started.substr(0, date_size) + ' ' + run.started.substr(date_size + 1, 5) + " UTC";
}

std::string run_subtitle(const Run& run) {
  std::set<std::string> devices;
  for (const BackendRecord& backend : run.backends) devices.insert(backend.device());
  std::vector<std::string> parts{run.machine.cpu};
  parts.insert(parts.end(), devices.begin(), devices.end());
  parts.insert(parts.end(), {run.machine.host, started_text(run)});
  std::erase(parts, "");
  return fmt::format("{}", fmt::join(parts, " · "));
}

}  // namespace trainbench
