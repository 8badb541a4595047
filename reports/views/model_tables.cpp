#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "reports/statistics/comparison.h"
#include "reports/statistics/grouping.h"
#include "reports/views/answers.h"
#include "reports/views/tables.h"
#include "reports/words.h"

namespace trainbench {
namespace {

using TimedModels = std::vector<const Result*>;

Table model_figure_table(const TimedModels& rows, const std::string& case_text) {
  const std::int64_t parameters = rows[0]->model->parameters;
  Table table{
      .title = "Whole models",
      .caption = {{}, {fmt::format("{}: {} parameters", case_text, with_commas(parameters))}},
      .headings = Headings::above_rows};
  const auto rate = [](double value) { return rate_text(value); };
  for (const Result* row : rows) {
    const ModelFigures& model = *row->model;
    table.rows.push_back(keyed_row(
        row->key, {backend_cell(row->backend).in_column(name_layout),
                   number_cell("Parameters", parameters, whole_text),
                   number_cell("Samples/s", model.samples_per_second, rate).in_column(),
                   number_cell("Tokens/s", model.tokens_per_second, rate).in_column(),
                   number_cell("Peak memory", model.peak_memory_bytes, bytes_text).in_column(),
                   number_cell("Energy a step", row->joules(), joules_text).in_column()}));
  }
  return table;
}

// One layer, or all of one operation.
struct StepPart {
  std::string name;
  std::string operation;
  int layers = 0;
  double flops = 0;
  std::map<const Result*, double> seconds;
};

// The back ends that have layers side by side.
class LayerComparison {
 public:
  explicit LayerComparison(TimedModels rows) : rows_(std::move(rows)) {
    for (const Result* row : rows_) {
      for (const LayerResult& layer : *row->model->layers) {
        StepPart& part = find_or_add(layers_, &StepPart::name, layer.name);
        part = {layer.name, layer.operation, 1, layer.flops, std::move(part.seconds)};
        part.seconds[row] += layer.seconds;
      }
    }
    for (const StepPart& layer : layers_) {
      add(layer, find_or_add(operations_, &StepPart::operation, layer.operation));
      add(layer, whole_);
    }
    sort_by_share(operations_);
    operations_.push_back(whole_);
  }

  TableList tables(const std::string& case_text) const {
    constexpr std::size_t most_layers = 12;
    TableList all = on_pages({table("By operation: " + case_text, operations_, rows_),
                              table("By layer: " + case_text, layers_, rows_)});
    std::vector<StepPart> slowest = layers_;
    sort_by_share(slowest);
    slowest.resize(std::min(slowest.size(), most_layers));
    const std::string by_layer =
        slowest.size() == layers_.size()
            ? "By layer"
            : fmt::format("The {} slowest of {} layers; the HTML report and the JSON have them all",
                          slowest.size(), layers_.size());
    for (const auto& [caption, parts] :
         {std::pair(std::string("By operation, from separate runs; - has no work of its own, or is "
                                "fused into another"),
                    operations_),
          std::pair(by_layer, slowest)}) {
      std::vector<TextLine> lines{{}, {caption, "  "}};
      for (const TimedModels& group : groups_that_fit()) {
        Table& part = all.emplace_back(table("", parts, group));
        part.caption = std::exchange(lines, {TextLine()});
        for (TableRow& row : part.rows) row.shown = Shown::in_terminal;
      }
    }
    return all;
  }

 private:
  static void add(const StepPart& layer, StepPart& sum) {
    ++sum.layers;
    sum.flops += layer.flops;
    for (const auto& [row, seconds] : layer.seconds) sum.seconds[row] += seconds;
  }

  double share(const StepPart& part, const Result* row) const {
    const double seconds = part.seconds.contains(row) ? part.seconds.at(row) : 0;
    return seconds > 0 ? seconds / whole_.seconds.at(row) : 0;
  }

  void sort_by_share(std::vector<StepPart>& parts) const {
    std::ranges::stable_sort(parts, std::greater(), [this](const StepPart& part) {
      double sum = 0;
      for (const Result* row : rows_) sum += share(part, row);
      return sum;
    });
  }

  // As many back ends at a time as a terminal has room for.
  std::vector<TimedModels> groups_that_fit() const {
    constexpr std::size_t room = table_columns - 50;
    std::vector<TimedModels> groups;
    std::size_t used = room;
    for (const Result* row : rows_) {
      const std::size_t width = 2 + std::max<std::size_t>(row->backend.size(), 12);
      used += width;
      if (used > room) {
        groups.emplace_back();
        used = width;
      }
      groups.back().push_back(row);
    }
    return groups;
  }

  Cell part_time_cell(const StepPart& part, const Result* row) const {
    Cell cell{row->backend, "-", CellStyle::number, 0};
    std::string aligned = "-";
    if (const double own = share(part, row); own > 0) {
      cell.number = part.seconds.at(row);
      cell.text = fmt::format("{} ({})", duration_text(*cell.number), share_text(own));
      aligned = fmt::format("{} {:>4}", duration_text(*cell.number), share_text(own));
    }
    return std::move(cell).in_column().headed(row->backend).worded(aligned);
  }

  Table table(const std::string& title, const std::vector<StepPart>& parts,
              const TimedModels& rows) const {
    Table table{.title = title, .headings = Headings::above_rows, .is_detail = true};
    for (const StepPart& part : parts) {
      const auto count = part.name.empty() ? std::optional<double>(part.layers) : std::nullopt;
      const auto flops = part.flops > 0 ? std::optional(part.flops) : std::nullopt;
      std::vector<Cell> cells{
          Cell{"Layer", part.name, CellStyle::code}.in_column(name_layout),
          Cell{"Operation", part.operation, CellStyle::code}.in_column(name_layout),
          number_cell("Layers", count, whole_text).in_column(),
          number_cell("GFLOP", flops, giga_text).in_column()};
      for (const Result* row : rows) cells.push_back(part_time_cell(part, row));
      table.rows.push_back({std::move(cells)});
    }
    return table;
  }

  TimedModels rows_;
  std::vector<StepPart> layers_;  // in running order
  std::vector<StepPart> operations_;
  StepPart whole_{.operation = "all"};
};

}  // namespace

TableList model_tables(const Run& run) {
  const bool with_threads = has_several_parallelisms(run.results);
  TableList tables;
  for (const std::span<const Result> of_key : rows_by_key(run.results)) {
    TimedModels rows;
    for (const Result& row : of_key) {
      if (row.model && row.seconds) rows.push_back(&row);
    }
    if (rows.empty()) continue;
    const std::string case_text = key_text(rows[0]->key, with_threads);
    tables.push_back(model_figure_table(rows, case_text));
    std::erase_if(rows, [](const Result* row) { return !row->model->layers; });
    if (rows.empty() || !is_featured(rows[0]->key, run)) continue;
    tables = joined({tables, LayerComparison(rows).tables(case_text)});
  }
  return tables;
}

}  // namespace trainbench
