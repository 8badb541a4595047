#include "workloads/shapes/shapes.h"

#include <fmt/format.h>

#include <cstring>
#include <fstream>
#include <iostream>

#include "workloads/shapes/formats.h"
#include "workloads/shapes/limits.h"
#include "workloads/text.h"

namespace trainbench {
namespace {

std::ifstream open_shape_file(const std::filesystem::path& path) {
  std::ifstream stream(path, std::ios::binary);
  // A folder opens, and fails at the first read.
  if (!stream || (stream.peek(), stream.bad())) {
    throw InputError(fmt::format("cannot read {}: {}", path.string(), std::strerror(errno)));
  }
  return stream;
}

// Leaves out what editors, web pages and chats add: byte-order marks, no-break spaces, code fences.
void append_clean_line(std::string& text, std::string_view line, const std::string& file,
                       Index number) {
  if (text.size() + line.size() > max_text_bytes) {
    throw error_at(file, number,
                   fmt::format("a file may have at most {} MiB, unless it is a log with a line of "
                               "oneDNN's before that",
                               max_text_bytes >> 20));
  }
  if (line.starts_with("\xef\xbb\xbf")) line.remove_prefix(3);
  if (!line.empty() && !line.starts_with("```")) {
    text += replace_all(replace_all(line, "\xc2\xa0", " "), "\xe2\x80\xaf", " ");
  }
  text += '\n';
}

enum class TextFormat { unknown, list, csv, benchdnn, trainer };

TextFormat text_format(std::string_view text) {
  if (has_csv_header(text, false)) return TextFormat::csv;
  TextFormat format = TextFormat::unknown;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = trim(take_line(rest));
    if (line.empty()) continue;
    if (is_trainer_section(line)) return TextFormat::trainer;
    if (format != TextFormat::unknown) continue;
    if (starts_like_case(line)) format = TextFormat::list;
    if (starts_like_benchdnn(line)) format = TextFormat::benchdnn;
  }
  return format == TextFormat::unknown && has_csv_header(text, true) ? TextFormat::csv : format;
}

// Returns if there is nothing but comments.
void refuse_unknown_format(std::string_view text, const std::string& file) {
  for (Index number = 1; !text.empty(); ++number) {
    const std::string_view line = trim(take_line(text));
    if (line.empty() || line.starts_with('#')) continue;
    if (line.find('\0') != std::string_view::npos) {
      throw error_at(file, number, "it is binary or UTF-16; save it as UTF-8 text");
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
    if (is_onednn_line(*line) && !trim(*line).starts_with('#')) {
      std::string().swap(text);
      return read_onednn_log(*line, lines, collector);
    }
    append_clean_line(text, *line, collector.file(), lines.number());
  }
  switch (text_format(text)) {
    case TextFormat::list:
      return read_case_list(text, collector);
    case TextFormat::csv:
      return read_csv(text, collector);
    case TextFormat::benchdnn:
      return read_benchdnn(text, options, collector);
    case TextFormat::trainer:
      return read_trainer_yaml(text, options, collector);
    case TextFormat::unknown:
      return refuse_unknown_format(text, collector.file());
  }
}

}  // namespace

std::optional<std::string> read_batch_file(const std::filesystem::path& path) {
  std::error_code absent;
  if (!is_regular_file(path, absent)) return std::nullopt;
  std::ifstream stream = open_shape_file(path);
  LineReader lines(stream, path);
  std::string text;
  while (const auto line = lines.next()) {
    append_clean_line(text, *line, path.native(), lines.number());
  }
  return text;
}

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
  std::ifstream stream = open_shape_file(file);
  return read_shapes(stream, file, options);
}

}  // namespace trainbench
