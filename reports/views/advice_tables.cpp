#include <fmt/format.h>

#include <set>

#include "reports/statistics/sweep.h"
#include "reports/views/tables.h"
#include "reports/words.h"

namespace trainbench {
namespace {

// Empty without a point.
Cell rate_cell(const std::string& subject, const SweepPoint* point, const std::string& unit) {
  const auto rate = point != nullptr ? std::optional(1 / point->seconds->value) : std::nullopt;
  return number_cell(fmt::format("{} in {}s/s", subject, unit), rate,
                     [&](double) { return rate_text(*point); })
      .in_column()
      .headed(unit + "s/s");
}

// Empty where a sample is the unit.
Cell sample_rate_cell(const std::string& column, const SweepPoint* point, const Advice& advice) {
  std::optional<double> rate;
  if (point != nullptr && point->figures && advice.epochs == 0) {
    rate = point->figures->samples_per_second;
  }
  return number_cell(column, rate, [](double value) { return rate_text(value); })
      .in_column()
      .headed("samples/s");
}

// The cells, and after them what a point's time is made of, and its cost.
std::vector<Cell> with_parts(std::vector<Cell> cells, const SweepPoint& point) {
  const std::optional<double> joules = point.figures ? point.figures->joules : std::nullopt;
  cells.insert(cells.end(),
               {number_cell("The case alone", point.case_seconds, duration_text)
                    .in_column()
                    .headed(point.inference_seconds ? "update" : "time"),
                number_cell("Inference", point.inference_seconds, duration_text).in_column(),
                number_cell("Start-up", point.startup_seconds, duration_text).in_column(),
                number_cell("Energy", joules, joules_text).in_column(),
                number_cell("Cost of a million", point.cost_per_million, cost_text).in_column()});
  return cells;
}

Table advice_table(const std::string& title, bool is_captioned = false) {
  Table table{title, {TextLine()}, {}, Headings::above_rows};
  if (is_captioned) table.caption.push_back({title});
  return table;
}

Table ranking_table(const Advice& advice) {
  const std::string size = fmt::format("at batch {}", advice.batch);
  Table table = advice_table("Each back end's best " + size);
  const Points points = points_in_any_precision(advice);
  for (const SweepPoint* point : ranking(points, 0, advice.batch)) {
    table.rows.push_back(
        {with_parts({backend_cell(point_name(*point)).in_column(name_layout).headed(size),
                     number_cell("Threads", point->threads, whole_text).in_column(),
                     rate_cell("Speed", point, advice.unit)},
                    *point)});
  }
  return table;
}

// `table` is given one row for each size.
Table size_table(Table table, const Advice& advice, const Points& points) {
  std::set<std::pair<std::int64_t, std::int64_t>> sizes;
  for (const SweepPoint& point : points) sizes.emplace(point.width, point.batch);
  if (sizes.size() < 2) return table;
  for (const auto& [width, batch] : sizes) {
    const auto [cpu, gpu] = best_of_each_kind(points, width, batch);
    const std::string size =
        (width > 0 ? fmt::format("width {}, ", width) : "") + fmt::format("batch {}", batch);
    const auto threads = cpu != nullptr ? std::optional<double>(cpu->threads) : std::nullopt;
    std::optional<double> ratio;
    if (cpu != nullptr && gpu != nullptr) ratio = cpu->seconds->value / gpu->seconds->value;
    const std::string on_gpu =
        gpu == nullptr ? "" : gpu->backend + (gpu->math.empty() ? "" : " in " + gpu->math);
    table.rows.push_back(
        {{Cell{"Size", size}.in_column(name_layout),
          Cell{"Best on CPU", cpu != nullptr ? point_name(*cpu) : "", CellStyle::code}.in_column(),
          number_cell("Threads", threads, whole_text).in_column(),
          rate_cell("CPU", cpu, advice.unit), sample_rate_cell("CPU in samples/s", cpu, advice),
          Cell{"Best on GPU", on_gpu, CellStyle::code}.in_column(),
          rate_cell("GPU", gpu, advice.unit),
          number_cell("GPU / CPU", ratio, ratio_text).in_column()}});
  }
  return table;
}

Table best_precision_table(const Advice& advice) {
  Table table = advice_table("The best at each batch, in any precision", true);
  Points points = points_in_any_precision(advice);
  if (points.size() == points_as_asked(advice).size()) return table;
  std::erase_if(points, [](const SweepPoint& point) { return point.width > 0; });
  return size_table(std::move(table), advice, points);
}

Table target_table(const Advice& advice) {
  const bool is_priced = !advice.gpu_targets.empty() && advice.gpu_targets[0].price_ratio;
  Table table = advice_table(
      fmt::format("What a GPU must reach to {}", is_priced ? "pay" : "be as fast"), true);
  for (const GpuTarget& target : advice.gpu_targets) {
    const std::string cpu =
        target.backend + (target.math == advice.math ? "" : " in " + target.math);
    table.rows.push_back(
        {{number_cell("Batch", target.batch, whole_text).in_column(),
          Cell{"CPU to beat", cpu, CellStyle::code}.in_column(),
          number_cell("Threads", target.threads, whole_text).in_column(),
          number_cell("Its time", target.cpu_seconds, duration_text).in_column(),
          number_cell("Price ratio", target.price_ratio, ratio_text).in_column(),
          number_cell("GPU's " + advice.unit + " under", target.seconds, duration_text).in_column(),
          number_cell("Sustained rate", target.flops_per_second, flop_rate_text).in_column()}});
  }
  return table;
}

// At the case's own batch and the recommended one.
Table samples_table(const Advice& advice) {
  if (!advice.samples || !advice.recommended) return {};
  Table table = advice_table(
      fmt::format("{} {}, with start-up", with_commas(*advice.samples), samples_word(advice)),
      true);
  const Points points = points_in_any_precision(advice);
  for (const std::int64_t batch : std::set{advice.batch, advice.recommended->batch}) {
    for (const SweepPoint* point : ranking(points, 0, batch)) {
      if (!point->figures) continue;
      table.rows.push_back(
          {{backend_cell(point_name(*point)).in_column(name_layout),
            number_cell("Batch", batch, whole_text).in_column(),
            number_cell("Threads", point->threads, whole_text).in_column(),
            number_cell("Time", point->figures->total_seconds, duration_text).in_column(),
            number_cell("Cost", point->figures->total_cost, cost_text).in_column()}});
    }
  }
  return table;
}

Table memory_table(const Advice& advice) {
  Table table = advice_table("What fits in memory", true);
  for (const MemoryFit& fit : advice.memory) {
    table.rows.push_back(
        {{backend_cell(machine_backend(fit.backend, fit.machine)).in_column(name_layout),
          number_cell("Largest run", fit.largest_batch_run, whole_text).in_column(),
          number_cell("Its peak", fit.peak_memory_bytes, bytes_text).in_column(),
          number_cell("Ran out at", fit.too_large_batch, whole_text).in_column(),
          number_cell("Per sample", fit.bytes_per_sample, bytes_text).in_column(),
          number_cell("Memory", fit.memory_bytes, bytes_text).in_column(),
          number_cell("Projected batch", fit.largest_batch, whole_text).in_column()}});
  }
  return table;
}

Table point_table(const Advice& advice) {
  Table table{.title = "Sweep, in time for one " + advice.unit, .is_detail = true};
  for (const SweepPoint& point : points_in_any_precision(advice)) {
    table.rows.push_back(keyed_row(
        {point.case_name, point.threads},
        with_parts(
            {backend_cell(point.backend), number_cell("Batch", point.batch, whole_text),
             time_cell("Time", point.seconds), sample_rate_cell("Samples/s", &point, advice)},
            point)));
    table.rows.back().cells.push_back({"Measured on", point.machine});
  }
  return table;
}

TableList tables_of_case(const Advice& advice, bool is_one_of_several) {
  std::vector<TextLine> sentences;
  for (const std::string& sentence : advice.sentences) sentences.push_back({sentence});
  // Not wrapped, so that it can be pasted.
  if (!advice.gpu_command.empty()) {
    sentences.insert(sentences.end(), {TextLine(), {.lead = "  " + printable(advice.gpu_command)}});
  }
  TableList tables{
      ranking_table(advice),
      size_table(advice_table("The best at each size"), advice, points_as_asked(advice)),
      best_precision_table(advice),
      target_table(advice),
      samples_table(advice),
      memory_table(advice)};
  std::erase_if(tables, [](const Table& table) { return table.rows.empty(); });
  for (Table& table : tables) {
    if (is_one_of_several) table.title = advice.case_name + ": " + table.title;
  }
  return joined(
      {paragraph(sentences), tables, on_pages({point_table(advice)}), paragraph({TextLine()})});
}

}  // namespace

TableList advice_tables(const Run& run) {
  TableList tables;
  for (const Advice* advice : run.all_advice()) {
    tables = joined({tables, tables_of_case(*advice, !run.further_advice.empty())});
  }
  return tables;
}

}  // namespace trainbench
