#include "bench/advise/advice.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "bench/advise/gpu_case.h"
#include "bench/advise/memory_fit.h"
#include "bench/advise/points.h"
#include "bench/advise/sentences.h"
#include "reports/run/run_json.h"
#include "reports/run/spelling.h"
#include "reports/statistics/sweep.h"
#include "workloads/input_error.h"
#include "workloads/models/user_model.h"

namespace trainbench {
namespace {

// The batch is what is swept, so two cases that differ only there have the same sweep.
std::string swept_shape(Question question) {
  question.batches = {2};
  question.widths.clear();
  return spell(sweep_sizes(question).front().the_case);
}

void require_same_model(const Question& question, const Run& saved) {
  for (const SweepSize& size : sweep_sizes(question)) {
    const std::string name = spell(size.the_case);
    for (const Result& row : saved.results) {
      if (row.key.case_name != name || row.digest == user_model(size.the_case)->digest) continue;
      throw InputError("--with: in that sweep, the model has another structure or other inputs");
    }
  }
}

std::string origin_sentence(const SweepPoint& point, const Run& saved) {
  const auto backend = std::ranges::find(saved.backends, point.backend, &BackendRecord::name);
  const Json& device = backend->details["device"];
  return fmt::format("The GPU times of {} ({}) were measured there on {:.10}, beside its own CPU.",
                     point.machine, device.is_string() ? device.get<std::string>() : device.dump(),
                     saved.started);
}

// Of that run alone.
void add_measurements(const Question& question, const Run& run, const std::string& machine,
                      Advice& advice) {
  Advice own{.sweep = sweep_points(question, run),
             .other_precisions = other_precision_points(question, run)};
  for (Points* points : {&own.sweep, &own.other_precisions}) {
    // Another machine's CPU is not the one in question.
    std::erase_if(*points, [&](const SweepPoint& point) { return !machine.empty() && !point.gpu; });
    for (SweepPoint& point : *points) point.machine = machine;
  }
  std::ranges::copy(memory_fits(question, points_as_asked(own), run),
                    std::back_inserter(advice.memory));
  std::ranges::move(own.sweep, std::back_inserter(advice.sweep));
  std::ranges::move(own.other_precisions, std::back_inserter(advice.other_precisions));
}

// Returns a sentence on where they are from.
std::string add_saved_measurements(const Question& question, const Run& saved, Advice& advice) {
  const std::size_t before = advice.sweep.size();
  add_measurements(question, saved,
                   saved.machine.host.empty() ? "another machine" : saved.machine.host, advice);
  if (advice.sweep.size() > before) return origin_sentence(advice.sweep[before], saved);
  return fmt::format("The saved run {} has no GPU times for these sizes, and was not used.",
                     saved.id);
}

// The best path at the smallest batch that is about as fast as any.
std::optional<SweepPoint> recommended_point(const Advice& advice) {
  const Points points = points_as_asked(advice);
  std::vector<const SweepPoint*> best;
  double top_rate = 0;
  for (const Index batch : batches_of(points)) {
    best.push_back(ranking(points, 0, batch)[0]);
    top_rate = std::max(top_rate, best.back()->figures->samples_per_second);
  }
  for (const SweepPoint* point : best) {
    if (point->figures->samples_per_second * (1 + worthwhile_gain) >= top_rate) return *point;
  }
  return std::nullopt;
}

}  // namespace

Run read_sweep(const std::filesystem::path& path) {
  try {
    Run saved = read_run(path);
    if (saved.advice) return saved;
  } catch (const RunFileError& error) {
    throw InputError(error.what());
  }
  throw InputError(path.string() + " holds no sweep: it is not a run of `bench advise`");
}

const Advice* saved_advice_for(const Case& the_case, const Run& saved) {
  for (const Advice* theirs : saved.all_advice()) {
    const bool is_same =
        user_model(the_case) != nullptr || Model::is_users(theirs->case_name)
            ? respelt(theirs->case_name, "batch", "") == respelt(spell(the_case), "batch", "")
            : swept_shape({the_case}) == swept_shape({parse_case(theirs->case_name)});
    if (is_same) return theirs;
  }
  return nullptr;
}

void require_same_questions(const std::vector<Question>& questions, const Run& saved) {
  bool answers_any = false;
  for (const Question& question : questions) {
    const Advice* theirs = saved_advice_for(question.the_case, saved);
    if (theirs == nullptr) continue;
    answers_any = true;
    if (question.is_ppo() && theirs->environments != question.environments) {
      throw InputError(
          fmt::format("--with: that sweep timed inference for --envs {}, and not for {}",
                      theirs->environments, question.environments));
    }
    if (user_model(question.the_case) != nullptr) require_same_model(question, saved);
  }
  if (answers_any) return;
  throw InputError(fmt::format("--with: that sweep is of {}, and not of {}",
                               saved.advice->case_name, spell(questions.at(0).the_case)));
}

void advise(Question question, const std::vector<Run>& saved_sweeps, Run& run) {
  Advice advice{.unit = unit_of(question.the_case),
                .environments = question.is_ppo() ? question.environments : 0,
                .epochs = question.is_ppo() ? question.epochs : 0,
                .math = math_names.at(static_cast<std::size_t>(question.the_case.math)),
                .samples = question.samples};
  add_measurements(question, run, "", advice);
  std::vector<std::string> origins;
  for (const Run& saved : saved_sweeps) {
    if (saved_advice_for(question.the_case, saved) == nullptr) continue;
    origins.push_back(add_saved_measurements(question, saved, advice));
  }
  advice.recommended = recommended_point(advice);
  if (!question.has_own_batch && advice.recommended) {
    question.the_case = at_batch(question.the_case, advice.recommended->batch);
  }
  advice.case_name = spell(question.the_case);
  advice.batch = batch_of(question.the_case);

  advice.crossover = find_crossover(advice, advice.sweep, 0, run.margin);
  for (const Index width : std::set(question.widths.begin(), question.widths.end())) {
    advice.by_width.push_back(find_crossover(advice, advice.sweep, width, run.margin));
  }
  advice.best_precision = best_precision(advice, run.margin);
  if (!has_gpu_point(advice)) {
    advice.gpu_targets = gpu_targets(advice, question.absent_gpu_price);
    const std::size_t number = run.all_advice().size() + 1;
    advice.gpu_command =
        gpu_command(question, number > 1 ? fmt::format("gpu-run-{}", number) : "gpu-run");
  }
  put_in_words(advice, run.margin);
  advice.sentences.insert(advice.sentences.end(), origins.begin(), origins.end());
  (run.advice ? run.further_advice.emplace_back() : run.advice.emplace()) = std::move(advice);
}

}  // namespace trainbench
