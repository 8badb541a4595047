#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "bench/cli/commands/commands.h"
#include "bench/cli/commands/exit_code.h"
#include "bench/cli/options/shared_options.h"
#include "reports/formats/formats.h"
#include "reports/run/run_json.h"
#include "system/files.h"
#include "workloads/input_error.h"
#include "workloads/text.h"

namespace trainbench {
namespace {

// The run.json files that a word stands for: a file, a run's folder, or a folder of those.
std::vector<std::filesystem::path> run_files(const std::filesystem::path& path) {
  if (!is_directory(path)) return {path};
  if (holds_run(path)) return {path / "run.json"};
  std::vector<std::filesystem::path> files;
  for (const std::filesystem::path& folder : std::filesystem::directory_iterator(path)) {
    if (exists(folder / "run.json")) files.push_back(folder / "run.json");
  }
  if (files.empty()) {
    throw InputError(
        fmt::format("{} holds no run.json, and no folder that holds one", path.string()));
  }
  std::ranges::sort(files);
  return files;
}

std::vector<Run> read_runs(const std::vector<std::string>& words,
                           const std::filesystem::path& output) {
  std::vector<Run> runs;
  for (const std::string& word : words) {
    for (const std::filesystem::path& file : run_files(word)) {
      if (std::error_code absent; equivalent(file, output, absent)) {
        throw InputError(
            fmt::format("--output: {} is a run, which is never overwritten", output.string()));
      }
      runs.push_back(read_run(file));
    }
  }
  std::ranges::stable_sort(runs, {}, &Run::started);
  return runs;
}

std::string format_for(const std::filesystem::path& output) {
  const auto found =
      std::ranges::find(formats(), lower_case(output.extension().string()), &Format::extension);
  return (found == formats().end() ? formats()[0] : *found).name;
}

// Rows of the first releases have only their spelling, which leaves out a preset's keys.
void add_missing_keys(std::vector<Run>& runs) {
  std::map<std::string, decltype(Result::keys)> by_case;
  for (Run& run : runs) {
    for (Result& row : run.results) {
      if (!row.keys.empty()) continue;
      const auto [known, is_new] = by_case.try_emplace(row.key.case_name);
      try {
        if (is_new) known->second = keys_of(parse_case(row.key.case_name));
      } catch (const InputError&) {
        continue;  // a training, or a user's model
      }
      row.keys = known->second;
    }
  }
}

}  // namespace

int report_command(Options& options) {
  std::vector<std::string> words;
  options.operands("RUN", "A run's folder, its run.json, or a folder of runs", words);
  std::string format;
  options.format(format_names(), format);
  format.clear();
  std::filesystem::path output;
  options.value("--output", "FILE",
                "Write here, atomically; .html, .md, .csv, .json and .prom imply the format",
                [&](const std::string& path) {
                  if (path.empty()) throw InputError("expected a file");
                  output = path;
                });
  Labels labels;
  declare_labels(options, labels);
  declare_short_names(options);
  options.footer(
      "\nExamples:\n"
      "  bench report bench-results --output history.html\n"
      "  bench report tonight --format prometheus --label commit=1a2b3c\n");
  options.parse();
  if (words.empty()) throw InputError("report needs a saved run: bench report bench-results");

  std::vector<Run> runs = read_runs(words, output);
  for (Run& run : runs) {
    for (const auto& [key, value] : labels) run.labels[key] = value;
  }
  options.invocation().names.add_to(runs);
  if (format.empty()) format = format_for(output);
  if (format == "csv") add_missing_keys(runs);
  const std::string text = render(format, runs);
  if (output.empty()) {
    std::cout << text;
  } else {
    write_atomically(output, text);
  }
  return exit_code::done;
}

}  // namespace trainbench
