#include "workloads/shapes/shapes.h"

#include <fmt/format.h>

#include <iostream>

#include <algorithm>
#include "workloads/case/workload_list.h"
#include "workloads/shapes/benchdnn/benchdnn.h"
#include "workloads/shapes/benchdnn/benchdnn_words.h"
#include "workloads/shapes/csv/csv.h"
#include "workloads/shapes/onednn/log.h"
#include "workloads/shapes/trainer/trainer_yaml.h"
#include "workloads/text.h"

namespace trainbench {
namespace {

bool starts_like_case(std::string_view line) {
  if (!contains(line, ":")) return false;
  const std::string workload = lower_case(trim(take_until(line, ':')));
  // Only a preset goes without a key.
  if (!contains(line, "=")) return !presets_of(workload).empty();
  const bool is_word = workload.find_first_not_of("abcdefghijklmnopqrstuvwxyz") == workload.npos;
  return is_word || std::ranges::count(workload_names(), workload) > 0;
}

// A list may say in a comment which line of a log a case is from.
bool is_commented_case(std::string_view line) {
  const std::string_view before = line.substr(0, line.find('#'));
  return starts_like_case(before) && !is_onednn_line(before);
}

void read_case_list(std::string_view text, ShapeCollector& collector) {
  for (Index number = 1; !text.empty(); ++number) {
    collector.at_line(number, [&] {
      if (const auto counted = parse_list_line(take_line(text))) collector.add(*counted);
    });
  }
}

// Returns if there is nothing but comments.
void refuse_unknown_format(std::string_view text, const std::string& file) {
  for (Index number = 1; !text.empty(); ++number) {
    const std::string_view line = trim(take_line(text));
    if (line.empty() || line.starts_with('#')) continue;
    if (line.find('\0') != std::string_view::npos) {
      throw error_at(file, number,
                     "it is binary, or UTF-16 without a byte-order mark; save it as UTF-8 text");
    }
    throw error_at(file, number,
                   fmt::format("cannot tell the format from '{}'. Expected a list of cases, CSV "
                               "with a header such as m,n,k, benchdnn descriptors, a log made with "
                               "ONEDNN_VERBOSE=1, or ML-Agents YAML with 'behaviors:'",
                               excerpt(line)));
  }
}

void read_any_format(LineReader& lines, const ShapeOptions& options, ShapeCollector& collector) {
  // A job may print anything before oneDNN's first line, so only the end rules out a log.
  std::string text;
  while (const auto line = lines.next()) {
    if (is_onednn_line(*line) && !is_commented_case(*line)) {
      std::string().swap(text);
      return read_onednn_log(*line, lines, collector);
    }
    lines.append_clean(text, *line);
  }
  if (read_csv(text, CsvHeader::plain, collector)) return;
  if (has_benchdnn_command(text)) return read_benchdnn(text, options, collector);
  std::string_view telling;  // the first line that looks like a case or like benchdnn's
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = trim(take_line(rest));
    if (is_trainer_section(line)) return read_trainer_yaml(text, options, collector);
    if (telling.empty() && (starts_like_case(line) || starts_like_benchdnn(line))) telling = line;
  }
  if (starts_like_benchdnn(telling)) return read_benchdnn(text, options, collector);
  if (!telling.empty()) return read_case_list(text, collector);
  if (!read_csv(text, CsvHeader::commented, collector))
    refuse_unknown_format(text, collector.file());
}

}  // namespace

ImportedShapes read_shapes(std::istream& stream, const std::string& file,
                           const ShapeOptions& options) {
  LineReader lines(stream, file);
  ShapeCollector collector(file);
  read_any_format(lines, options, collector);
  if (collector.shapes.cases.empty() && collector.shapes.skipped.empty()) {
    throw InputError(file + " holds no case");
  }
  return std::move(collector.shapes);
}

ImportedShapes read_shapes(const std::string& file, const ShapeOptions& options) {
  if (file == "-") return read_shapes(std::cin, "stdin", options);
  std::ifstream stream = open_text_file(file);
  return read_shapes(stream, file, options);
}

}  // namespace trainbench
