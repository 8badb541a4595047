#pragma once

// Charts are laid out in percentages, so that their text keeps its size at any width. None
// relies on colour: bars are named, and each line has a marker of its own shape.

#include <functional>

#include "reports/formats/html/markup.h"
#include "reports/formats/html/scale.h"

namespace trainbench {

using TickText = std::function<std::string(double)>;

// Gives each name one colour and shape throughout the page.
using Palette = std::map<std::string, int>;
int style_of(const std::string& name, Palette& palette);

inline Estimate exactly(double value) { return {value, value, value}; }

// Adds what a scale should cover of an estimate. A wild interval is cut off, lest it flatten all.
void add_extent(const Estimate& estimate, std::vector<double>& values);

// The shapes that the charts refer to; once a page.
Html marker_definitions();

struct ChartBar {
  std::string name;
  std::optional<Estimate> value;
  std::string text;
  bool emphasised = false;
};

struct BarGroup {
  std::string title;
  std::vector<ChartBar> bars;
};

// A card for each group, all on one scale. Bars start at `origin`.
Html bar_charts(const std::vector<BarGroup>& groups, const Scale& scale, double origin,
                const TickText& tick_text, Palette& palette);

struct StackedBar {
  std::string name;
  std::vector<double> seconds;  // of each of its chart's parts
};

// Times, each divided into the same few parts.
struct StackChart {
  std::string title;
  std::vector<std::string> parts;
  std::vector<StackedBar> bars;
};

inline constexpr std::size_t max_stack_parts = 8;
Html stack_chart(const StackChart& chart);

struct ChartPoint {
  double x = 0;
  std::optional<Estimate> y;  // without one, a cross: something failed
  std::string tip;            // only a point with a tip is drawn apart from its line
  bool ringed = false;
};

struct ChartLine {
  std::string name;  // lines may share one
  std::vector<ChartPoint> points;
  bool is_guide = false;  // it was not measured, and is dashed
};

// A stretch of the x axis, or one place on it.
struct ChartMark {
  double from = 0;
  double to = 0;
  std::string label;
  std::string tip;
};

struct ChartAxis {
  std::string title;
  Scale scale;
  TickText tick_text;
};

struct LineChart {
  std::string title;
  std::vector<ChartLine> lines;
  std::vector<ChartMark> marks;
  ChartAxis x;
  ChartAxis y;
  std::string note;

  std::vector<double> x_values() const;
  std::vector<double> y_values() const;
};

// A logarithmic axis for the chart's lines.
ChartAxis time_axis(const std::string& title, const LineChart& chart);

Html line_chart(const LineChart& chart, Palette& palette);

}  // namespace trainbench
