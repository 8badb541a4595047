#include "reports/formats/html/charts.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <ranges>
#include <set>

#include "reports/words.h"

namespace trainbench {
namespace {

// style.css has a colour for each.
constexpr std::array<std::string_view, 8> marker_paths{
    "M-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
    "M-3.2-3.2h6.4v6.4h-6.4z",
    "M0-4.5l4.2 7.5h-8.4z",
    "M0-4.6l4.6 4.6-4.6 4.6-4.6-4.6z",
    "M0 4.5l4.2-7.5h-8.4z",
    "M-1.4-4.5h2.8v3.1h3.1v2.8h-3.1v3.1h-2.8v-3.1h-3.1v-2.8h3.1z",
    "M4.5 0l-7.5 4.2v-8.4z",
    "M-4.5 0l7.5 4.2v-8.4z"};

// Keeps the labels along one line apart, also on a phone.
class LabelRoom {
 public:
  // Whether the text fits with its middle there.
  bool take(double percent, const std::string& text) {
    constexpr double percent_a_letter = 3.2;
    const double half = percent_a_letter * (static_cast<double>(text.size()) + 0.5) / 2;
    const auto is_in_the_way = [&](const auto& other) {
      return percent - half < other.second && percent + half > other.first;
    };
    if (std::ranges::any_of(taken_, is_in_the_way)) return false;
    taken_.emplace_back(percent - half, percent + half);
    return true;
  }

 private:
  std::vector<std::pair<double, double>> taken_;
};

Html bar_html(const ChartBar& bar, const Scale& scale, double origin, Palette& palette) {
  Html shapes;
  if (bar.value) {
    const auto span = [&](std::string_view part, double from, double to) {
      return html("<i class='{}' style='left:{:.1f}%;right:{:.1f}%'></i>", part,
                  scale.percent(std::min(from, to)), 100 - scale.percent(std::max(from, to)));
    };
    shapes = span("bar", origin, bar.value->value);
    const auto [value, low, high] = *bar.value;
    // An end beyond the scale has no cap.
    const std::string whisker = fmt::format("whisker{}{}", scale.percent(low) > 0 ? " low" : "",
                                            scale.percent(high) < 100 ? " high" : "");
    if (low < high) shapes += span(whisker, low, high);
  }
  return html(
      "<div class='row c{}{}'><span class='name'>{}</span><span class='track'>{}</span>"
      "<span class='value'>{}</span></div>\n",
      style_of(bar.name, palette), bar.emphasised ? " best" : "", bar.name, shapes, bar.text);
}

Html grid_html(const LineChart& chart) {
  Html grid;
  for (const double tick : chart.y.scale.ticks) {
    grid += html(
        "<line class='grid' x2='100%' y1='{0:.1f}%' y2='{0:.1f}%'/>"
        "<text class='y' x='-8' y='{0:.1f}%'>{1}</text>",
        100 - chart.y.scale.percent(tick), chart.y.tick_text(tick));
  }
  LabelRoom below;
  for (const double tick : chart.x.scale.ticks) {
    if (!below.take(chart.x.scale.percent(tick), chart.x.tick_text(tick))) continue;
    grid += html(
        "<line class='grid' y2='100%' x1='{0:.1f}%' x2='{0:.1f}%'/>"
        "<text x='{0:.1f}%' y='100%' dy='18'>{1}</text>",
        chart.x.scale.percent(tick), chart.x.tick_text(tick));
  }
  LabelRoom above;
  // The latest marks matter most.
  for (const auto& [from, to, label, tip] : std::views::reverse(chart.marks)) {
    const double left = chart.x.scale.percent(from);
    const double right = chart.x.scale.percent(to);
    grid += html(
        "<g class='mark'><title>{0}</title><rect x='{1:.2f}%' width='{2:.2f}%' height='100%'/>"
        "<line x1='{3:.2f}%' x2='{3:.2f}%' y2='100%'/>"
        "<text class='{5}' x='{3:.2f}%' y='-6'>{4}</text></g>",
        tip, left, right - left, right, above.take(right, label) ? label : "",
        // A longer label would cross the card's edge.
        label.size() < 6 ? ""
        : right > 70     ? "end"
        : right < 30     ? "start"
                         : "");
  }
  return grid;
}

Html point_html(const LineChart& chart, const ChartPoint& point, int style) {
  const double x = chart.x.scale.percent(point.x);
  const auto height = [&](double value) { return 100 - chart.y.scale.percent(value); };
  if (!point.y) {
    return html("<use href='#cross' x='{:.2f}%' y='100%'><title>{}</title></use>", x, point.tip);
  }
  Html shapes =
      html("<use href='#m{}' x='{:.2f}%' y='{:.1f}%'/>", style, x, height(point.y->value));
  if (point.y->low < point.y->high) {
    shapes += html("<line class='range' x1='{0:.2f}%' x2='{0:.2f}%' y1='{1:.1f}%' y2='{2:.1f}%'/>",
                   x, height(point.y->low), height(point.y->high));
  }
  if (point.ringed) {
    shapes +=
        html("<circle class='ring' cx='{:.2f}%' cy='{:.1f}%' r='7.5'/>", x, height(point.y->value));
  }
  return html("<g><title>{}</title>{}</g>", point.tip, shapes);
}

Html line_html(const LineChart& chart, const ChartLine& line, int style) {
  Html path;
  Html points;
  bool joined = false;
  for (const ChartPoint& point : line.points) {
    if (point.y) {
      path += html("{}{:.2f} {:.1f}", joined ? "L" : "M", chart.x.scale.percent(point.x),
                   100 - chart.y.scale.percent(point.y->value));
    }
    joined = point.y.has_value();
    if (!point.tip.empty()) points += point_html(chart, point, style);
  }
  return html(
      "<g class='series {}'><svg viewBox='0 0 100 100' preserveAspectRatio='none'>"
      "<path class='line' d='{}'/></svg>{}</g>\n",
      line.is_guide ? "guide" : fmt::format("c{}", style), path, points);
}

Html ticks_html(const Scale& scale, const TickText& tick_text) {
  Html ticks;
  LabelRoom room;
  for (const double tick : scale.ticks) {
    if (!room.take(scale.percent(tick), tick_text(tick))) continue;
    ticks += html("<i style='left:{:.1f}%'>{}</i>", scale.percent(tick), tick_text(tick));
  }
  return html("<div class='row' aria-hidden='true'><span class='ticks'>{}</span></div>", ticks);
}

double sum_of(const StackedBar& bar) {
  return std::accumulate(bar.seconds.begin(), bar.seconds.end(), 0.0);
}

// Grey, the first colour, is kept for the last part, which may be all the rest.
std::size_t part_style(std::size_t part) { return (part + 1) % max_stack_parts; }

std::string part_letter(std::size_t part) { return {static_cast<char>('A' + part)}; }

Html stacked_bar_html(const StackedBar& bar, const StackChart& chart, const Scale& scale) {
  constexpr double least_lettered_percent = 5;
  Html shapes;
  double before = 0;
  for (std::size_t i = 0; i < bar.seconds.size(); ++i) {
    if (bar.seconds[i] <= 0) continue;
    const double left = scale.percent(before);
    const double width = scale.percent(before += bar.seconds[i]) - left;
    shapes +=
        html("<i class='part c{}' style='left:{:.2f}%;width:{:.2f}%' title='{}: {} ({})'>{}</i>",
             part_style(i), left, width, chart.parts[i], duration_text(bar.seconds[i]),
             share_text(bar.seconds[i] / sum_of(bar)),
             width >= least_lettered_percent ? part_letter(i) : "");
  }
  return html(
      "<div class='row'><span class='name'>{}</span><span class='track'>{}</span>"
      "<span class='value'>{}</span></div>\n",
      bar.name, shapes, duration_text(sum_of(bar)));
}

}  // namespace

int style_of(const std::string& name, Palette& palette) {
  return palette.try_emplace(name, palette.size() % marker_paths.size()).first->second;
}

void add_extent(const Estimate& estimate, std::vector<double>& values) {
  const double reach = std::abs(estimate.value);
  values.push_back(std::max(estimate.low, estimate.value - reach / 3));
  values.push_back(std::min(estimate.high, estimate.value + reach / 2));
}

Html marker_definitions() {
  Html shapes = html("<path id='cross' d='M-4-4l8 8m0-8l-8 8'/>");
  for (std::size_t i = 0; i < marker_paths.size(); ++i) {
    shapes += html("<path id='m{}' d='{}'/>", i, marker_paths[i]);
  }
  return html("<svg class='shapes' aria-hidden='true'><defs>{}</defs></svg>\n", shapes);
}

Html bar_charts(const std::vector<BarGroup>& groups, const Scale& scale, double origin,
                const TickText& tick_text, Palette& palette) {
  const Html ticks = ticks_html(scale, tick_text);
  Html cards;
  for (const auto& [title, bars] : groups) {
    Html rows;
    for (const ChartBar& bar : bars) rows += bar_html(bar, scale, origin, palette);
    cards += html("<figure class='card bars'><figcaption>{}</figcaption>{}{}</figure>\n", title,
                  rows, ticks);
  }
  return html("<div class='cards wide' style='--origin:{:.1f}%'>{}</div>\n", scale.percent(origin),
              cards);
}

Html stack_chart(const StackChart& chart) {
  std::vector<double> sums;
  for (const StackedBar& bar : chart.bars) sums.push_back(sum_of(bar));
  const Scale scale = Scale::linear(sums);
  Html rows;
  for (const StackedBar& bar : chart.bars) rows += stacked_bar_html(bar, chart, scale);
  Html legend;
  for (std::size_t i = 0; i < chart.parts.size(); ++i) {
    legend += html("<li><i class='part c{}'>{}</i>{}</li>", part_style(i), part_letter(i),
                   chart.parts[i]);
  }
  const auto tick_text = [](double tick) { return tick > 0 ? duration_text(tick) : "0"; };
  return html(
      "<figure class='card stacks'><figcaption>{}</figcaption>{}{}<ul class='legend'>{}</ul>"
      "</figure>\n",
      chart.title, rows, ticks_html(scale, tick_text), legend);
}

std::vector<double> LineChart::x_values() const {
  std::vector<double> values;
  for (const ChartLine& line : lines) {
    for (const ChartPoint& point : line.points) values.push_back(point.x);
  }
  return values;
}

std::vector<double> LineChart::y_values() const {
  std::vector<double> values;
  for (const ChartLine& line : lines) {
    for (const ChartPoint& point : line.points) {
      if (point.y) add_extent(*point.y, values);
    }
  }
  return values;
}

ChartAxis time_axis(const std::string& title, const LineChart& chart) {
  return {title, Scale::logarithmic(chart.y_values()), duration_text};
}

Html line_chart(const LineChart& chart, Palette& palette) {
  Html lines;
  Html legend;
  std::set<std::string> named;
  for (const ChartLine& line : chart.lines) {
    if (line.is_guide) {
      lines += line_html(chart, line, 0);
      legend += html("<li><i class='dashes'></i>{}</li>", line.name);
      continue;
    }
    const int style = style_of(line.name, palette);
    lines += line_html(chart, line, style);
    if (!named.insert(line.name).second) continue;
    legend += html("<li><svg class='series c{0}'><use href='#m{0}' x='6' y='6'/></svg>{1}</li>",
                   style, line.name);
  }
  return html(
      "<figure class='card'><figcaption>{0}</figcaption><p class='axis'>{1}</p>"
      "<div class='plot'><svg role='img' aria-label='{0}'>{2}{3}</svg></div>"
      "<p class='axis x'>{4}</p><ul class='legend'>{5}</ul>{6}</figure>\n",
      chart.title, chart.y.title, grid_html(chart), lines, chart.x.title, legend,
      chart.note.empty() ? Html() : html("<p class='note'>{}</p>", chart.note));
}

}  // namespace trainbench
