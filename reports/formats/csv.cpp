#include <fmt/format.h>

#include <map>

#include "reports/formats/formats.h"
#include "reports/names.h"

namespace trainbench {
namespace {

std::string csv_text(std::string_view text) {
  // A spreadsheet runs a cell that starts with one of these as a formula.
  const bool looks_like_formula = text.find_first_of("=+-@\t\r") == 0;
  if (!looks_like_formula && text.find_first_of(",;\"\t\r\n") == std::string_view::npos) {
    return std::string(text);
  }
  std::string cell = looks_like_formula ? "\"'" : "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

std::string csv_number(std::optional<double> value) {
  return value ? fmt::format("{}", *value) : "";
}

std::string csv_part(const std::optional<Estimate>& estimate, double Estimate::* part) {
  return estimate ? csv_number(*estimate.*part) : "";
}

using CsvCells = std::vector<std::pair<std::string_view, std::string>>;

// Columns are only ever added, and at the end.
CsvCells csv_cells(const Run& run, const Result& row, const Comparison* comparison) {
  const std::optional<Estimate> speedup =
      comparison != nullptr ? comparison->speedup : std::nullopt;
  return {{"run_id", csv_text(run.id)},
          {"time", csv_text(run.started)},
          {"machine", csv_text(run.machine.host)},
          {"cpu", csv_text(run.machine.cpu)},
          {"case", csv_text(row.key.case_name)},
          {"threads", std::to_string(row.key.threads)},
          {"ranks", std::to_string(row.key.ranks)},
          {"scaling", csv_text(row.key.scaling)},
          {"cache", csv_text(row.key.cache)},
          {"device", std::to_string(row.key.device)},
          {"backend", csv_text(row.backend)},
          {"revision", std::to_string(row.revision)},
          {"status", csv_text(name_of(row.status))},
          {"reason", csv_text(row.reason)},
          {"seconds", csv_part(row.seconds, &Estimate::value)},
          {"seconds_low", csv_part(row.seconds, &Estimate::low)},
          {"seconds_high", csv_part(row.seconds, &Estimate::high)},
          {"setup_seconds", csv_number(row.setup_seconds)},
          {"device_seconds", csv_number(row.device_seconds)},
          {"flops", csv_number(row.flops)},
          {"peak_fraction", csv_number(row.peak_fraction)},
          {"error", csv_number(row.error)},
          {"kernel", csv_text(row.kernel)},
          {"count", std::to_string(row.count)},
          {"baseline", comparison != nullptr ? csv_text(comparison->baseline) : ""},
          {"speedup", csv_part(speedup, &Estimate::value)},
          {"speedup_low", csv_part(speedup, &Estimate::low)},
          {"speedup_high", csv_part(speedup, &Estimate::high)},
          {"verdict", comparison != nullptr ? csv_text(name_of(comparison->verdict)) : ""}};
}

}  // namespace

std::string render_csv(const Run& run) {
  std::map<std::pair<Key, std::string>, const Comparison*> comparisons;
  for (const Comparison& one : run.comparisons) comparisons[{one.key, one.candidate}] = &one;

  std::string text;
  for (const auto& [column, cell] : csv_cells(run, {}, nullptr)) (text += column) += ',';
  text.back() = '\n';
  for (const Result& row : run.results) {
    for (const auto& [column, cell] : csv_cells(run, row, comparisons[{row.key, row.backend}])) {
      text += cell + ',';
    }
    text.back() = '\n';
  }
  return text;
}

}  // namespace trainbench
