#include "reports/formats/formats.h"

#include <algorithm>

#include "reports/run/run_json.h"
#include "reports/views/short_names.h"

namespace trainbench {
namespace {

std::string render_json(Runs runs) {
  if (runs.size() == 1) return json_text(run_json(runs[0]));
  // Run by run, since one tree of them all would take several times the memory of its text.
  std::string text;
  for (const Run& run : runs) {
    text += (text.empty() ? "[\n" : ",\n") + json_text(run_json(run));
    text.pop_back();
  }
  return text += "\n]\n";
}

}  // namespace

const std::vector<Format>& formats() {
  static const std::vector<Format> all{{"table", render_tables, "", true},
                                       {"json", render_json, ".json"},
                                       {"csv", render_csv, ".csv"},
                                       {"markdown", render_markdown, ".md", true},
                                       {"html", render_html, ".html", true},
                                       {"google-benchmark", render_google_benchmark},
                                       {"github-action", render_github_action},
                                       {"bencher", render_bencher},
                                       {"prometheus", render_prometheus, ".prom"}};
  return all;
}

std::vector<std::string> format_names() {
  std::vector<std::string> names(formats().size());
  std::ranges::transform(formats(), names.begin(), &Format::name);
  return names;
}

std::string render(std::string_view name, Runs runs) {
  const Format& format = *std::ranges::find(formats(), name, &Format::name);
  const auto has_names = [](const Run& run) { return !run.short_names.empty(); };
  if (!format.is_for_people || std::ranges::none_of(runs, has_names)) return format.render(runs);
  const ShortNames names = short_names_of(runs);
  std::vector<Run> shortened(runs.begin(), runs.end());
  for (Run& run : shortened) shorten_names(run, names);
  return format.render(shortened);
}

}  // namespace trainbench
