#include <algorithm>

#include "reports/formats/html/sections.h"
#include "reports/statistics/comparison.h"
#include "reports/statistics/grouping.h"
#include "reports/views/answers.h"
#include "reports/words.h"

namespace trainbench {
namespace {

struct SharedPart {
  std::string name;
  double shares = 0;  // of all back ends' steps, added up
};

std::string operation_part(const LayerResult& layer) { return layer.operation; }

// Those of a Sequential are only numbered.
std::string layer_part(const LayerResult& layer) {
  const bool is_number = layer.name.find_first_not_of("0123456789.") == std::string::npos;
  return is_number ? fmt::format("{} ({})", layer.name, layer.operation) : layer.name;
}

// Layers with the same `part_of` are one part. The largest have their own, and the rest share one.
StackChart step_chart(const std::string& title, const std::vector<const Result*>& rows,
                      std::string (*part_of)(const LayerResult&)) {
  std::vector<SharedPart> parts;
  for (const Result* row : rows) {
    for (const LayerResult& layer : *row->model->layers) {
      if (layer.seconds <= 0) continue;
      find_or_add(parts, &SharedPart::name, part_of(layer)).shares +=
          layer.seconds / row->seconds->value;
    }
  }
  std::ranges::stable_sort(parts, std::greater(), &SharedPart::shares);
  const std::size_t own = parts.size() > max_stack_parts ? max_stack_parts - 1 : parts.size();
  StackChart chart{title};
  for (std::size_t i = 0; i < own; ++i) chart.parts.push_back(parts[i].name);
  if (own < parts.size()) chart.parts.push_back(fmt::format("{} others", parts.size() - own));
  for (const Result* row : rows) {
    StackedBar& bar =
        chart.bars.emplace_back(StackedBar{row->backend, std::vector(chart.parts.size(), 0.0)});
    for (const LayerResult& layer : *row->model->layers) {
      if (layer.seconds <= 0) continue;
      const std::size_t place =
          std::ranges::find(parts, part_of(layer), &SharedPart::name) - parts.begin();
      bar.seconds[std::min(place, own)] += layer.seconds;
    }
  }
  return chart;
}

}  // namespace

PageSection step_parts_section(const Run& run) {
  const bool with_threads = has_several_parallelisms(run.results);
  std::vector<StackChart> charts;
  for (const std::span<const Result> of_key : rows_by_key(run.results)) {
    std::vector<const Result*> rows;
    for (const Result& row : of_key) {
      if (row.seconds && row.model && row.model->layers) rows.push_back(&row);
    }
    if (rows.empty() || !is_featured(rows[0]->key, run)) continue;
    const std::string name = key_text(rows[0]->key, with_threads);
    charts.push_back(step_chart(name + ", by operation", rows, operation_part));
    charts.push_back(step_chart(name + ", by layer", rows, layer_part));
  }
  if (charts.empty()) return {};
  PageSection section{"Where a step goes",
                      "Forward and backward passes together. They are timed in steps of their own, "
                      "and so add up to a step's time only roughly."};
  limit_charts(charts, section);
  Html cards;
  for (const StackChart& chart : charts) cards += stack_chart(chart);
  section.body = html("<div class='cards wide'>{}</div>", cards);
  return section;
}

}  // namespace trainbench
