#include "reports/views/short_names.h"

#include <algorithm>
#include <cctype>
#include <ranges>

#include "reports/words.h"

namespace trainbench {
namespace {

bool goes_with_a_name(char letter, std::string_view signs) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || signs.find(letter) != signs.npos;
}

// And not as a part of another back end, a path or a case.
bool stands_alone(std::string_view text, std::size_t start, std::size_t end) {
  if (start > 0 && goes_with_a_name(text[start - 1], "-_@+=:.")) return false;
  if (end == text.size()) return true;
  if (text[end] == '.' || text[end] == ':') return end + 1 == text.size() || text[end + 1] == ' ';
  return !goes_with_a_name(text[end], "-_@+=/\\");
}

struct Renamer {
  const ShortNames& names;

  void name(std::string& backend) const {
    if (const auto found = names.find(backend); found != names.end()) backend = found->second;
  }
  void words(std::string& text) const { text = with_short_names(text, names); }
  void backends(auto& records) const {
    for (auto& record : records) name(record.backend);
  }
  void pairs(auto& records) const {
    for (auto& record : records) both(record);
  }
  void both(auto& record) const {
    name(record.baseline);
    name(record.candidate);
  }
  void findings(std::vector<Finding>& all) const {
    for (Finding& finding : all) {
      words(finding.message);
      for (std::string& backend : finding.backends) name(backend);
    }
  }
  void advice(Advice& advice) const {
    backends(advice.sweep);
    backends(advice.other_precisions);
    backends(advice.gpu_targets);
    backends(advice.memory);
    if (advice.recommended) name(advice.recommended->backend);
    for (std::string& sentence : advice.sentences) words(sentence);
    for (Answer& answer : advice.answers) {
      words(answer.headline);
      words(answer.detail);
    }
  }
};

}  // namespace

std::set<std::string> labels_in(Runs runs) {
  std::set<std::string> labels;
  for (const Run& run : runs) {
    for (const BackendRecord& backend : run.backends) labels.insert(backend.name);
    for (const Result& row : run.results) labels.insert(row.backend);
    for (const Comparison& pair : run.comparisons) labels.insert({pair.baseline, pair.candidate});
    if (run.sides) labels.insert({run.sides->baseline, run.sides->candidate});
    for (const Advice* advice : run.all_advice()) {
      for (const SweepPoint& point : advice->sweep) labels.insert(point.backend);
    }
  }
  return labels;
}

ShortNames short_names_of(Runs runs) {
  ShortNames names;
  std::set<std::string> taken;
  for (const Run& run : std::views::reverse(runs)) {
    for (const auto& [backend, given] : run.short_names) {
      const std::string name = printable(given);
      if (backend.empty() || name.empty() || names.contains(backend)) continue;
      if (taken.insert(name).second) names[backend] = name;
    }
  }
  if (names.empty()) return names;
  std::set<std::string> unnamed = labels_in(runs);
  std::erase_if(unnamed, [&](const std::string& label) { return names.contains(label); });
  std::erase_if(names, [&](const auto& entry) { return unnamed.contains(entry.second); });
  return names;
}

std::string with_short_names(std::string_view text, const ShortNames& names) {
  std::string shortened;
  for (std::size_t at = 0; at < text.size();) {
    // A back end sorts after those that it starts with, so the last match is the longest.
    const auto found = std::find_if(names.rbegin(), names.rend(), [&](const auto& entry) {
      return text.substr(at).starts_with(entry.first) &&
             stands_alone(text, at, at + entry.first.size());
    });
    shortened += found == names.rend() ? text.substr(at, 1) : std::string_view(found->second);
    at += found == names.rend() ? 1 : found->first.size();
  }
  return shortened;
}

void shorten_names(Run& run, const ShortNames& names) {
  run.short_names = names;
  if (names.empty()) return;
  const Renamer rename{names};
  for (BackendRecord& backend : run.backends) rename.name(backend.name);
  rename.backends(run.results);
  rename.backends(run.stand_ins);
  rename.backends(run.other_precisions);
  rename.backends(run.scale_out);
  rename.backends(run.thread_scaling);
  rename.backends(run.totals);
  rename.backends(run.self_checks);
  rename.pairs(run.comparisons);
  rename.pairs(run.summary);
  rename.findings(run.findings);
  for (Total& total : run.totals) rename.name(total.baseline);
  for (Comparison& comparison : run.comparisons) rename.words(comparison.reason);
  for (Difference& difference : run.differences) rename.words(difference.subject);
  if (run.sides) rename.both(*run.sides);
  if (run.outcome) rename.words(run.outcome->reason);
  if (run.advice) rename.advice(*run.advice);
  for (Advice& advice : run.further_advice) rename.advice(advice);
}

void shorten_names(Judgement& judgement, std::vector<Run>& runs, const ShortNames& names) {
  for (Run& run : runs) shorten_names(run, names);
  const Renamer rename{names};
  rename.words(judgement.reason);
  rename.findings(judgement.findings);
  for (SeriesVerdict& series : judgement.series) rename.words(series.name);
  for (SeriesChange& change : judgement.changes) {
    for (Difference& difference : change.differences) rename.words(difference.subject);
  }
}

TableList short_name_tables(const Run& run) {
  if (run.short_names.empty()) return {};
  Table table{.title = "Short names", .caption = {TextLine()}, .is_detail = true};
  for (const auto& [backend, name] : run.short_names) {
    table.rows.push_back({{Cell{"Name", name, CellStyle::code}.in_sentence(),
                           Cell{"Stands for", backend, CellStyle::code}.in_note(" is {}")}});
  }
  return {table};
}

}  // namespace trainbench
