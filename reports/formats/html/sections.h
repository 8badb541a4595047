#pragma once

#include "reports/formats/html/charts.h"
#include "reports/statistics/nightly/judgement.h"
#include "reports/views/history.h"

namespace trainbench {

// One part of the page. It is left out if it has no body.
struct PageSection {
  std::string title;
  std::string explanation;
  Html body;
};

// Beyond this, only the tables have a case, which keeps a page of thousands quick to open.
inline constexpr std::size_t max_charts = 60;

// Cuts the charts down to max_charts, and says so.
template <class Chart>
void limit_charts(std::vector<Chart>& charts, PageSection& section) {
  if (charts.size() <= max_charts) return;
  section.explanation += fmt::format(" The first {} of {} are drawn; the table has them all.",
                                     max_charts, charts.size());
  charts.resize(max_charts);
}

PageSection speedup_section(const Run& run, Palette& palette);
PageSection peak_section(const Run& run, Palette& palette);
PageSection training_speed_section(const Run& run, Palette& palette);
PageSection step_parts_section(const Run& run);
PageSection advice_section(const Run& run, Palette& palette);
PageSection sweep_section(const Run& run, Palette& palette);
PageSection thread_section(const Run& run, Palette& palette);
PageSection learning_section(const Run& run, Palette& palette);
PageSection history_section(History history, Palette& palette);
PageSection step_section(const Judgement& judgement, Palette& palette);

Html answers_html(const std::vector<Answer>& answers);

// "1.5k", "2M"
std::string short_count(double count);

}  // namespace trainbench
