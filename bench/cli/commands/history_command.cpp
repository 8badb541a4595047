#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <iostream>

#include "bench/cli/commands/commands.h"
#include "bench/cli/commands/exit_code.h"
#include "bench/cli/options/shared_options.h"
#include "bench/compare/nightly_folder.h"
#include "reports/formats/judgement_formats.h"
#include "reports/run/names.h"
#include "reports/run/run_json.h"
#include "reports/views/judgement_tables.h"
#include "reports/views/short_names.h"
#include "reports/words.h"
#include "system/files.h"
#include "workloads/input_error.h"
#include "workloads/text.h"

namespace trainbench {
namespace {

std::vector<Acceptance> read_acceptances(const std::filesystem::path& file) {
  constexpr std::uintmax_t max_bytes = 64 << 20;
  if (!exists(file)) return {};
  try {
    if (!is_regular_file(file) || !std::ifstream(file)) throw RunFileError("it cannot be read");
    if (file_size(file) > max_bytes) throw RunFileError("it may have at most 64 MiB");
    return parse_acceptances(read_text(file));
  } catch (const RunFileError& error) {
    throw InputError(fmt::format("{}: {}; mend it, or remove it to withdraw all that was accepted",
                                 file.string(), error.what()));
  }
}

void accept_all(const Judgement& judgement, const std::filesystem::path& file) {
  const std::vector<Acceptance> entries = acceptances_for(judgement);
  if (entries.empty()) {
    std::cerr << "Nothing to accept: no series is slower or missing\n";
    return;
  }
  write_atomically(file, with_acceptances(read_text(file), entries));
  for (const Acceptance& entry : entries) {
    std::cerr << wrapped("Accepted: ", fmt::format("{} is {} since {}", entry.series,
                                                   name_of(entry.verdict), entry.since_started));
  }
  std::cerr << "Recorded in " << printable(file.string()) << '\n';
}

int nightly_code(SeriesState outcome, bool gate) {
  if (outcome == SeriesState::wrong) return exit_code::bad_row;
  if (outcome == SeriesState::ok || !gate) return exit_code::done;
  return outcome == SeriesState::slower ? exit_code::slower : exit_code::undecided;
}

const JudgementFormat& chosen_format(const std::string& name, const std::filesystem::path& output) {
  const std::vector<JudgementFormat>& all = judgement_formats();
  const auto found = name.empty() ? std::ranges::find(all, lower_case(output.extension().string()),
                                                      &JudgementFormat::extension)
                                  : std::ranges::find(all, name, &JudgementFormat::name);
  return found == all.end() ? all[0] : *found;
}

}  // namespace

int history_command(Options& options) {
  std::vector<std::string> words;
  options.operands("FOLDER", "The folder whose subfolders are the saved runs", words);
  bool gate = false;
  options.flag("--gate", "Exit 1 if a series is slower, 5 if one is missing or none was judged",
               gate);
  bool accepts = false;
  options.flag("--accept", "Take what is slower or missing now as the new normal", accepts);
  JudgingOptions judging;
  options.value("--filter", "TEXT", "Only the series with this in their name",
                [&](const std::string& text) { judging.filter = text; });
  options.value("--margin", "PERCENT", "Changes within this do not count (default: 3)",
                [&](const std::string& text) { judging.margin = read_percent(text); });
  declare_short_names(options);
  std::vector<std::string> names;
  for (const JudgementFormat& each : judgement_formats()) names.push_back(each.name);
  std::string format;
  options.format(names, format);
  format.clear();
  std::filesystem::path output;
  options.value("--output", "FILE", "Write here, atomically; .html, .md and .json imply the format",
                [&](const std::string& path) {
                  output = path;
                  if (path.empty()) throw InputError("expected a file");
                  if (output.filename() == "run.json" || output.filename() == acceptance_file) {
                    throw InputError("a file of that name is never overwritten");
                  }
                });
  options.footer(
      "\nExamples:\n"
      "  bench history bench-results --gate\n"
      "  bench history bench-results --accept --filter onednn\n"
      "  bench history bench-results --output history.html\n");
  options.parse();
  if (words.size() != 1) throw InputError("history needs one folder: bench history bench-results");

  NightlyFolder folder = read_nightly_folder(words[0]);
  options.invocation().names.add_to(folder.runs);
  const ShortNames short_names = short_names_of(folder.runs);
  for (const auto& [backend, name] : short_names) {
    if (name == judging.filter) judging.filter = '/' + backend;
  }
  const std::filesystem::path file = std::filesystem::path(words[0]) / acceptance_file;
  judging.unreadable_newest = folder.unreadable_newest;
  judging.accepted = read_acceptances(file);
  if (accepts) {
    accept_all(judge_history(folder.runs, judging), file);
    judging.accepted = read_acceptances(file);
  }
  Judgement judgement = judge_history(folder.runs, judging);
  judgement.findings.insert(judgement.findings.begin(), folder.findings.begin(),
                            folder.findings.end());

  const JudgementFormat& chosen = chosen_format(format, output);
  if (chosen.name != "json") shorten_names(judgement, folder.runs, short_names);
  if (output.empty()) {
    std::cout << chosen.render(judgement) << std::flush;
  } else {
    write_atomically(output, chosen.render(judgement));
  }
  std::cerr << findings_text(judgement.findings);
  // After all else, and where it does not spoil a file.
  (chosen.name == "table" ? std::cout : std::cerr) << '\n'
                                                   << judgement_outcome_text(judgement) << '\n';
  return nightly_code(judgement.outcome, gate);
}

}  // namespace trainbench
