#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "bench/advise/advice.h"
#include "bench/cli/commands/commands.h"
#include "bench/cli/commands/exit_code.h"
#include "bench/cli/options/price_option.h"
#include "bench/cli/options/shared_options.h"
#include "bench/measure/measurement.h"
#include "reports/statistics/comparison.h"
#include "workloads/case/suites.h"
#include "workloads/input_error.h"
#include "workloads/text.h"

namespace trainbench {
namespace {

// A sweep has many short cases, and the probe of memory would take longer than they do.
class SweepSchedule : public FixedSchedule {
 public:
  using FixedSchedule::FixedSchedule;
  bool measures_bandwidth() const override { return false; }
};

// The questions as typed, before the defaults.
struct AdviseOptions {
  std::vector<NamedCases> named;
  std::vector<Index> batches;
  std::vector<Index> widths;
  std::optional<Index> environments;
  std::optional<Index> epochs;
  std::optional<Index> samples;
  std::vector<Math> precisions;
  std::vector<Run> saved_sweeps;
  std::vector<CountedCase> listed;  // by suites
  std::vector<std::string> shape_paths;
  CaseSelection selection;

  void declare(Options& options);
  std::vector<Question> asked_cases(Invocation& invocation, Run& run);
  std::vector<SelectedCase> listed_cases(Invocation& invocation, Run& run);
  void complete(Question& question) const;
};

Options::Reader sizes_reader(std::vector<Index>& sizes) {
  return [&sizes](const std::string& list) {
    for (const std::string_view text : split(list, ',')) {
      for (const Index size : read_range(text)) sizes.push_back(read_size(std::to_string(size)));
      if (sizes.size() > max_sweep_cases) {
        throw InputError(fmt::format("at most {} sizes", max_sweep_cases));
      }
    }
  };
}

void AdviseOptions::declare(Options& options) {
  declare_named_cases(
      options, "A model, ppo, gemm or conv case; may be repeated (default: ppo:3dball)",
      [this](const std::string& /*text*/, NamedCases cases) { named.push_back(std::move(cases)); });
  options.value("--suite", "NAME", "Each case of a built-in suite",
                [this](const std::string& names) {
                  for (const std::string_view name : split(names, ',')) {
                    std::ranges::copy(load_suite(name), std::back_inserter(listed));
                  }
                });
  options.value("--shapes", "FILE", "Each case of a shape file; --filter picks among them",
                [this](const std::string& path) { shape_paths.push_back(path); });
  declare_shape_options(options, selection);
  options.value("--batches", "LIST",
                "Batch sizes besides the case's own, such as 8,24 or 8..256 (default: powers of 4)",
                sizes_reader(batches));
  options.value("--widths", "LIST", "Also sweep these layer widths", sizes_reader(widths));
  declare_precisions(options,
                     "The precisions to try besides the case's own (default: tf32 and bf16, where "
                     "the hardware has them)",
                     precisions);
  options.value("--envs", "N", "The environments that share one inference call (default: 12)",
                [this](const std::string& text) { environments = read_size(text); });
  options.value("--epochs", "N", "The passes over each step (default: 3)",
                [this](const std::string& text) { epochs = read_size(text, 1, 10'000); });
  options.value(
      "--samples", "N", "Also give the time and cost of so many samples, such as 5e7",
      [this](const std::string& text) { samples = std::llround(read_real(text, 1, 1e15)); });
  options.value("--with", "RUN", "Take GPU times from a sweep saved on another machine",
                [this](const std::string& path) { saved_sweeps.push_back(read_sweep(path)); });
}

std::vector<SelectedCase> AdviseOptions::listed_cases(Invocation& invocation, Run& run) {
  for (const std::string& path : shape_paths) {
    std::ranges::copy(selection.read_shape_file(path, invocation), std::back_inserter(listed));
  }
  selection.check_shape_options();
  if (listed.empty() && shape_paths.empty()) return {};
  selection.add_all(listed);
  selection.record_in(run);
  return selection.cases();
}

std::vector<Question> AdviseOptions::asked_cases(Invocation& invocation, Run& run) {
  constexpr std::size_t max_questions = 32;
  std::vector<Question> questions;
  const auto add = [&](const Question& question) {
    batch_of(question.the_case);  // refuses a workload that has none
    const auto same = std::ranges::find(questions, question.the_case, &Question::the_case);
    if (same == questions.end()) return questions.push_back(question);
    std::ranges::copy(question.batches, std::back_inserter(same->batches));
  };
  for (const NamedCases& read : named) {
    // A range of batches is one question. Any other range asks one for each value.
    const std::vector<SweptCase> cases = read();
    const std::string key = batch_key(cases[0].counted.the_case);
    for (const std::vector<SweptCase>& line : grouped_along(cases, key)) {
      Question question{.the_case = line[0].counted.the_case, .has_own_batch = line.size() == 1};
      for (const SweptCase& swept : line) {
        if (swept.values.contains(key)) question.batches.push_back(swept.values.at(key));
      }
      add(question);
    }
  }
  for (const SelectedCase& selected : listed_cases(invocation, run)) add({selected.the_case});
  if (questions.empty() && !saved_sweeps.empty()) {
    for (const Advice* saved : saved_sweeps[0].all_advice()) {
      add({invocation.models.saved_case(saved->case_name)});
    }
  }
  if (questions.empty()) add({parse_case("ppo:3dball")});
  if (questions.size() > max_questions) {
    throw InputError(fmt::format(
        "advice is for at most {} cases at a time, and there are {}; `bench list` shows them, and "
        "--filter picks among those of a suite or a file",
        max_questions, questions.size()));
  }
  if ((environments || epochs) && std::ranges::none_of(questions, &Question::is_ppo)) {
    throw InputError("--envs and --epochs are for a ppo case");
  }
  return questions;
}

// What is not said is as in the saved sweep, so that the two meet at the same sizes.
void AdviseOptions::complete(Question& question) const {
  std::ranges::copy(batches, std::back_inserter(question.batches));
  question.widths = widths;
  question.samples = samples;
  for (const Run& run : saved_sweeps) {
    const Advice* saved = saved_advice_for(question.the_case, run);
    if (saved == nullptr) continue;
    if (saved->epochs > 0) {
      question.environments = saved->environments;
      question.epochs = saved->epochs;
    }
    const bool takes_batches = question.batches.empty();
    for (const SweepPoint& point : saved->sweep) {
      if (takes_batches && point.width == 0) question.batches.push_back(point.batch);
      if (widths.empty() && point.width > 0) question.widths.push_back(point.width);
    }
    break;
  }
  question.environments = environments.value_or(question.environments);
  question.epochs = epochs.value_or(question.epochs);
}

// A whole model would be trained with PyTorch, so that takes part where it is installed.
void add_pytorch(const std::vector<Question>& questions, Session& session) {
  const bool has_model = std::ranges::any_of(questions, [](const Question& question) {
    return std::holds_alternative<Model>(question.the_case.problem);
  });
  if (!has_model || !session.models().usual_backends().empty()) return;
  std::vector<SelectedBackend> pytorch = select_backends({"torch,torch-cuda"}, session.cpu);
  for (SelectedBackend& backend : pytorch) backend.named = false;
  session.backends.insert(session.backends.begin(), pytorch.begin(), pytorch.end());
}

}  // namespace

int advise_command(Options& options) {
  BackendOption backends(options);
  AdviseOptions typed;
  typed.declare(options);
  PriceOption prices(options);
  Session session("advise", options.invocation());
  session.settings.case_seconds = 0.6;
  declare_session(options, session);
  declare_timing(options, session.settings,
                 "The timing budget of one size and thread count (default: 0.6)");
  declare_layers(options, session.settings);
  declare_energy(options, session.settings);
  declare_margin(options, session.run);
  options.parse();

  std::vector<Question> questions = typed.asked_cases(options.invocation(), session.run);
  session.backends = backends.selected(session.cpu);
  if (!backends.is_given()) add_pytorch(questions, session);
  std::vector<SelectedBackend> priced = session.backends;
  for (const Run& saved : typed.saved_sweeps) {
    session.draw_on(saved);
    for (const BackendRecord& backend : saved.backends) priced.push_back({.label = backend.name});
  }
  for (Question& question : questions) {
    typed.complete(question);
    prices.apply_to(question, priced);
  }
  std::vector<SelectedCase> cases;
  try {
    cases = sweep_cases(questions);
  } catch (const InputError& error) {
    throw InputError(std::string("--batches, --widths: ") + error.what());
  }
  for (const Run& saved : typed.saved_sweeps) require_same_questions(questions, saved);
  if (session.settings.threads.empty()) {
    const std::set<int> counts{1, session.cpu.default_threads()};
    session.settings.threads.assign(counts.begin(), counts.end());
  }
  SweepSchedule schedule(session.settings.case_seconds);
  session.perform(
      [&] {
        add_other_precisions(questions, typed.precisions, session.backends, session.cpu, cases);
        measure(cases, session, schedule, session.run);
      },
      [&] {
        compare_with_baselines(session.run);
        for (const Question& question : questions)
          advise(question, typed.saved_sweeps, session.run);
      });
  return exit_code_of(session);
}

}  // namespace trainbench
