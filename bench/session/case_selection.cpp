#include "bench/session/case_selection.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "reports/run/spelling.h"
#include "reports/words.h"
#include "workloads/case/suites.h"
#include "workloads/input_error.h"
#include "workloads/text.h"

namespace trainbench {
namespace {

double counted_flops(const std::vector<SelectedCase>& cases) {
  double total = 0;
  for (const SelectedCase& selected : cases) total += flops(selected.the_case) * selected.count;
  return total;
}

// Cases that differed only in their precision become one.
std::vector<SelectedCase> in_precisions(const std::vector<SelectedCase>& cases,
                                        const std::vector<Math>& precisions) {
  CaseSelection merged;
  for (SelectedCase selected : cases) {
    if (!selected.vectors.empty()) throw InputError("--math: a vector file has its own precision");
    for (const Math math : precisions) {
      selected.the_case.math = math;
      merged.add(selected);
    }
  }
  return cases.empty() ? cases : merged.cases();
}

// The one with the most values, along which charts are drawn.
std::string main_swept_key(const std::vector<SweptCase>& cases) {
  const auto lines = [&](const auto& value) { return grouped_along(cases, value.first).size(); };
  return std::ranges::min_element(cases[0].values, {}, lines)->first;
}

// At least one of two cases spells the key, since at most one has its default.
std::string sweep_name(const Sweep& sweep) {
  const bool last_spells = spelt_parts(sweep.cases.back()).keys.contains(sweep.key);
  return respelt(last_spells ? sweep.cases.back() : sweep.cases.front(), sweep.key,
                 fmt::format("{}..{}", sweep.values.front(), sweep.values.back()));
}

}  // namespace

bool CaseFilter::keeps(const std::string& case_name, const std::string& name, double flops) const {
  const auto matches = [&](const std::string& text) {
    return contains(case_name, text) || contains(lower_case(name), text);
  };
  return (texts.empty() || std::ranges::any_of(texts, matches)) &&
         (!max_gflop || flops / 1e9 <= *max_gflop);
}

std::optional<Finding> CaseFilter::apply(std::vector<SelectedCase>& cases) const {
  if (texts.empty() && !max_gflop) return std::nullopt;
  const std::string cases_before = counted(std::ssize(cases), "case");
  const double flops_before = counted_flops(cases);
  const std::size_t removed = std::erase_if(cases, [&](const SelectedCase& selected) {
    return !keeps(spell(selected.the_case), selected.name, flops(selected.the_case));
  });
  if (removed == 0) return std::nullopt;
  const char* keep = texts.empty() ? "--max-gflop keeps"
                     : max_gflop   ? "--filter and --max-gflop keep"
                                   : "--filter keeps";
  if (cases.empty()) throw InputError(fmt::format("{} none of {}", keep, cases_before));
  std::string message = fmt::format("{} {} of {}", keep, cases.size(), cases_before);
  if (flops_before > 0) {
    message +=
        fmt::format(", with {}% of their FLOPs", figure(100 * counted_flops(cases) / flops_before));
  }
  return Finding{"cases-filtered", Severity::note, message};
}

void CaseSelection::add(SelectedCase selected) {
  has_choice_ = true;
  kept_.reset();
  const auto [place, is_new] = places_.try_emplace(
      spell(selected.the_case) + ' ' + selected.vectors.string(), cases_.size());
  if (is_new) return cases_.push_back(std::move(selected));
  SelectedCase& same = cases_[place->second];
  same.count = add_counts(same.count, selected.count);
  same.name = join_names(same.name, selected.name);
  same.named |= selected.named;
}

void CaseSelection::add_all(const std::vector<CountedCase>& cases) {
  has_choice_ = true;
  ++sources_;
  for (const auto& [the_case, count, name] : cases) {
    is_model |= count > 1;
    add({.the_case = the_case, .count = count, .name = name});
  }
}

void CaseSelection::add_named(const std::vector<SweptCase>& cases) {
  ++sources_;
  for (const auto& [counted, values] : cases) {
    is_model |= counted.count > 1;
    // A sweep may well outgrow the memory. Its later cases are then skipped, and not refused.
    add({counted.the_case, counted.count, /*named=*/values == cases[0].values});
  }
  if (cases.size() > 1) swept_.push_back(cases);
}

std::vector<Sweep> CaseSelection::kept_sweeps() {
  std::set<std::string> kept;
  for (const SelectedCase& selected : cases()) kept.insert(spell(selected.the_case));
  std::vector<Sweep> sweeps;
  const auto add_sweep = [&](const std::vector<SweptCase>& line, Sweep sweep, Math math) {
    for (const auto& [counted, values] : line) {
      Case the_case = counted.the_case;
      the_case.math = math;
      if (!kept.contains(spell(the_case))) continue;
      sweep.values.push_back(values.at(sweep.key));
      sweep.cases.push_back(spell(the_case));
    }
    if (sweep.cases.size() < 2 || std::ranges::count(sweeps, sweep.cases, &Sweep::cases) > 0)
      return;
    sweep.name = sweep_name(sweep);
    sweeps.push_back(std::move(sweep));
  };
  for (const std::vector<SweptCase>& swept : swept_) {
    const std::string key = main_swept_key(swept);
    const std::vector<Math> own{swept[0].counted.the_case.math};
    for (const std::vector<SweptCase>& line : grouped_along(swept, key)) {
      for (const Math math : precisions.empty() ? own : precisions) {
        add_sweep(line, {.key = key}, math);
      }
    }
  }
  return sweeps;
}

std::vector<CountedCase> CaseSelection::read_shape_file(const std::string& file,
                                                        Invocation& invocation) {
  const ImportedShapes& shapes = invocation.remember(invocation.shape_files, file, [&] {
    if (file == "-" && std::exchange(has_read_stdin_, true)) {
      throw InputError("--shapes: standard input can be read only once");
    }
    return read_shapes(file, shape_options);
  });
  has_read_trainer_ |= shapes.is_trainer;
  if (shapes.times) timed_logs_.push_back(&shapes);
  is_model |= shapes.cases.size() > 1;
  for (const SkippedShape& line : shapes.skipped) {
    skipped.push_back({line.file, line.line, line.reason, line.calls, line.time_share});
  }
  for (const std::string& note : shapes.notes) {
    notes.push_back({"shapes", Severity::note, fmt::format("{}: {}", shapes.file, note)});
  }
  return shapes.cases;
}

void CaseSelection::check_shape_options() const {
  if (has_read_trainer_ || !(shape_options.obs || shape_options.act || shape_options.head)) return;
  throw InputError(
      "--obs, --act and --head go with --shapes and a trainer's YAML; a case has the keys obs, act "
      "and head");
}

const std::vector<SelectedCase>& CaseSelection::cases() {
  if (is_empty()) add_all(load_suite("default"));
  if (!kept_) {
    kept_ = precisions.empty() ? cases_ : in_precisions(cases_, precisions);
    if (precisions.size() > 1 && std::exchange(is_model, false)) {
      notes.push_back({"no-total", Severity::note, "there is no total over several precisions",
                       "give --math one at a time"});
    }
    if (const auto note = filter.apply(*kept_)) notes.push_back(*note);
  }
  return *kept_;
}

bool CaseSelection::names_precision() {
  return spells_precision || !precisions.empty() ||
         std::ranges::any_of(cases(), [](const SelectedCase& selected) {
           return selected.the_case.math != Math::f32;
         });
}

bool CaseSelection::keeps_precision(const std::string& case_name) const {
  return precisions.empty() || std::ranges::any_of(precisions, [&](Math math) {
           const std::string name = math_names.at(static_cast<std::size_t>(math));
           return math == Math::f32 ? !contains(case_name, "math=")
                                    : contains(case_name, "math=" + name);
         });
}

SourceShares CaseSelection::source_shares() const {
  if (timed_logs_.size() != sources_) return {};
  const bool has_wall_time = std::ranges::all_of(
      timed_logs_, [](const ImportedShapes* log) { return log->times->wall_seconds.has_value(); });
  double seconds = 0;
  for (const ImportedShapes* log : timed_logs_) {
    seconds += has_wall_time ? *log->times->wall_seconds : log->times->calls_seconds;
  }
  SourceShares shares{.of = has_wall_time ? "wall_time" : "logged_time"};
  for (const ImportedShapes* log : timed_logs_) {
    for (std::size_t i = 0; i < log->cases.size(); ++i) {
      Case timed = log->cases[i].the_case;
      if (!precisions.empty()) timed.math = precisions[0];
      shares.by_case[spell(timed)] += log->times->case_seconds.at(i) / seconds;
    }
  }
  return shares;
}

void CaseSelection::record_in(Run& run) {
  if (cases().empty()) {
    throw InputError(fmt::format("no case is left to run: {} skipped, starting with {}",
                                 counted(std::ssize(skipped), "line"),
                                 skipped_line_text(skipped.at(0))));
  }
  // Now, since starting a framework or MPI takes seconds.
  for (const SelectedCase& selected : cases()) {
    if (selected.named) refuse_if_named(selected, why_too_large(selected.the_case, 1));
  }
  run.skipped = skipped;
  run.sweeps = kept_sweeps();
  std::ranges::copy(notes, std::back_inserter(run.findings));
  if (skipped.empty()) return;
  run.findings.push_back(
      {"lines-skipped", Severity::warning,
       fmt::format("no case stands for {}, starting with {}", counted(std::ssize(skipped), "line"),
                   skipped_line_text(skipped[0])),
       "`bench list` with the same --shapes gives each line and its reason"});
}

}  // namespace trainbench
