#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "reports/formats/formats.h"
#include "reports/run/names.h"
#include "reports/run/spelling.h"
#include "reports/statistics/comparison.h"
#include "reports/statistics/series.h"

namespace trainbench {
namespace {

std::string csv_text(std::string_view text) {
  // A spreadsheet runs a cell that starts with one of these as a formula, and may trim it first.
  const std::size_t sign = text.find_first_of("=+-@\t\r\n");
  const bool looks_like_formula =
      sign != std::string_view::npos && sign == text.find_first_not_of(' ');
  if (!looks_like_formula && text.find_first_of(",;\"\t\r\n") == std::string_view::npos) {
    return std::string(text);
  }
  std::string cell = looks_like_formula ? "\"'" : "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

template <class Number>
std::string csv_number(const std::optional<Number>& value) {
  return value ? fmt::format("{}", *value) : "";
}

// One JSON object, so that the columns do not depend on the labels or keys.
std::string csv_labels(const Labels& labels) {
  if (labels.empty()) return "";
  return csv_text(Json(labels).dump(-1, ' ', false, Json::error_handler_t::replace));
}

std::string csv_part(const std::optional<Estimate>& estimate, double Estimate::* part) {
  return estimate ? fmt::to_string(*estimate.*part) : "";
}

using CsvCells = std::vector<std::pair<std::string_view, std::string>>;

// Columns are only ever added, and at the end.
CsvCells csv_cells(const Run& run, const Result& row, const Comparison* comparison,
                   const ScaleOut* gain) {
  const std::optional<Estimate> speedup =
      comparison != nullptr ? comparison->speedup : std::nullopt;
  const Training* training = row.training ? &*row.training : nullptr;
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
          {"flops", fmt::to_string(row.flops)},
          {"peak_fraction", csv_number(row.peak_fraction)},
          {"error", csv_number(row.error)},
          {"kernel", csv_text(row.kernel)},
          {"count", std::to_string(row.count)},
          {"baseline", comparison != nullptr ? csv_text(comparison->baseline) : ""},
          {"speedup", csv_part(speedup, &Estimate::value)},
          {"speedup_low", csv_part(speedup, &Estimate::low)},
          {"speedup_high", csv_part(speedup, &Estimate::high)},
          {"verdict", comparison != nullptr ? csv_text(name_of(comparison->verdict)) : ""},
          {"kind", csv_text(run.kind)},
          {"labels", csv_labels(run.labels)},
          {"seed", std::to_string(training != nullptr ? training->seed : run.seed)},
          {"reward", training != nullptr ? csv_number(training->reward) : ""},
          {"steps", training != nullptr ? csv_number(training->steps) : ""},
          {"steps_per_second", training != nullptr ? csv_number(training->steps_per_second) : ""},
          {"name", csv_text(row.name)},
          {"communication_share", csv_number(row.communication_share)},
          {"algorithm_bytes_per_second", csv_number(row.algorithm_bytes_per_second)},
          {"bus_bytes_per_second", csv_number(row.bus_bytes_per_second)},
          {"rank_speedup", gain != nullptr ? csv_part(gain->speedup, &Estimate::value) : ""},
          {"efficiency", gain != nullptr ? csv_number(gain->efficiency) : ""}};
}

CsvCells model_cells(const Result& row) {
  return {{"parameters", row.model ? std::to_string(row.model->parameters) : ""},
          {"samples_per_second", row.model ? csv_number(row.model->samples_per_second) : ""},
          {"tokens_per_second", row.model ? csv_number(row.model->tokens_per_second) : ""},
          {"peak_memory_bytes", row.model ? csv_number(row.model->peak_memory_bytes) : ""}};
}

// Every built-in workload's. One that is added later goes into `other_keys`, or at the very end.
constexpr std::array<std::string_view, 36> key_columns{"m",
                                                       "n",
                                                       "k",
                                                       "batch",
                                                       "size",
                                                       "tokens",
                                                       "math",
                                                       "data",
                                                       "optimizer",
                                                       "ta",
                                                       "tb",
                                                       "c",
                                                       "h",
                                                       "w",
                                                       "r",
                                                       "s",
                                                       "stride",
                                                       "pad",
                                                       "extra_pad",
                                                       "dilation",
                                                       "groups",
                                                       "pass",
                                                       "obs",
                                                       "act",
                                                       "hidden",
                                                       "updates",
                                                       "activation",
                                                       "head",
                                                       "lr",
                                                       "clip",
                                                       "value_coef",
                                                       "value_clip",
                                                       "entropy_coef",
                                                       "max_grad_norm",
                                                       "adam_eps",
                                                       "floats"};

// What a user's function calls `n` or `size` need not be what a built-in workload does.
bool is_ours_in_any_model(std::string_view key) {
  return key == "batch" || key == "optimizer" || key == "math" || key == "data";
}

// `keys` are known besides the row's own.
CsvCells key_cells(const Result& row, Labels keys) {
  const std::string workload = workload_of(row.key);
  SpeltParts spelt = spelt_parts(row.key.case_name);
  keys.insert(row.keys.begin(), row.keys.end());
  keys.merge(spelt.keys);
  CsvCells cells{{"workload", csv_text(workload)}, {"preset", csv_text(spelt.preset)}};
  for (const std::string_view column : key_columns) {
    Labels::node_type key;
    if (workload != "custom" || is_ours_in_any_model(column))
      key = keys.extract(std::string(column));
    cells.emplace_back(column, key ? csv_text(key.mapped()) : "");
  }
  cells.emplace_back("other_keys", csv_labels(keys));
  return cells;
}

// A run's rows, with what its other records say of each.
class CsvRows {
 public:
  explicit CsvRows(const Run& run) : run_(run) {
    for (const ScaleOut& gain : run.scale_out) rank_gains_[{gain.key, gain.backend}] = &gain;
    for (const ThreadScaling& gain : run.thread_scaling) {
      thread_gains_[{gain.key, gain.backend}] = &gain;
    }
    // A user's key is not spelt at its default.
    for (const Sweep& sweep : run.sweeps) {
      for (std::size_t i = 0; i < sweep.cases.size(); ++i) {
        swept_[sweep.cases[i]][sweep.key] = std::to_string(sweep.values[i]);
      }
    }
  }

  CsvCells cells(const Result& row, const Comparison* comparison) const {
    CsvCells all =
        csv_cells(run_, row, comparison, found_in(rank_gains_, std::pair(row.key, row.backend)));
    std::ranges::move(model_cells(row), std::back_inserter(all));
    std::ranges::move(key_cells(row, found_in(swept_, row.key.case_name)), std::back_inserter(all));
    const ThreadScaling* gain = found_in(thread_gains_, std::pair(row.key, row.backend));
    all.insert(all.end(),
               {{"short_name", csv_text(found_in(run_.short_names, row.backend))},
                {"joules", csv_number(row.joules())},
                {"joules_of", row.energy ? csv_text(row.energy->of) : ""},
                {"thread_speedup", gain != nullptr ? fmt::to_string(gain->speedup.value) : ""},
                {"thread_efficiency", gain != nullptr ? fmt::to_string(gain->efficiency) : ""}});
    return all;
  }

 private:
  template <class Map>
  static typename Map::mapped_type found_in(const Map& map, const typename Map::key_type& key) {
    const auto found = map.find(key);
    return found == map.end() ? typename Map::mapped_type() : found->second;
  }

  const Run& run_;
  std::map<std::pair<Key, std::string>, const ScaleOut*> rank_gains_;
  std::map<std::pair<Key, std::string>, const ThreadScaling*> thread_gains_;
  std::map<std::string, Labels> swept_;
};

std::string csv_line(const CsvCells& cells) {
  std::string line;
  for (const auto& [column, cell] : cells) line += cell + ',';
  line.back() = '\n';
  return line;
}

}  // namespace

std::string render_csv(Runs runs) {
  CsvCells header = CsvRows(runs[0]).cells({}, nullptr);
  for (auto& [column, cell] : header) cell = column;
  std::string text = csv_line(header);
  for (const Run& run : runs) {
    const ComparisonIndex comparisons(run);
    const CsvRows rows(run);
    for (const Result& row : run.results) text += csv_line(rows.cells(row, comparisons.find(row)));
    if (!run.results.empty()) continue;
    // Two saved runs were compared, and nothing was timed.
    for (const Comparison& comparison : run.comparisons) {
      const Status status = comparison.speedup ? Status::ok : Status::skipped;
      text += csv_line(rows.cells({.key = comparison.key,
                                   .backend = comparison.candidate,
                                   .status = status,
                                   .reason = comparison.reason},
                                  &comparison));
    }
  }
  return text;
}

}  // namespace trainbench
