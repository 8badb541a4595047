#include <algorithm>

#include "reports/formats/formats.h"
#include "reports/formats/html/sections.h"
#include "reports/formats/judgement_formats.h"
#include "reports/statistics/series.h"
#include "reports/views/answers.h"
#include "reports/views/history.h"
#include "reports/views/judgement_tables.h"
#include "reports/views/notices.h"
#include "reports/views/tables.h"

namespace trainbench {
namespace {

Html page_asset(std::string_view name) {
  static const std::map<std::string_view, std::string_view> assets{
#include "page_assets.inc"
  };
  return {std::string(assets.at(name))};
}

Html notices_html(const std::vector<Notice>& notices) {
  Html items;
  for (const auto& [state, text, reproduce, fix] : notices) {
    items += html("<li><b data-state='{0}'>{0}</b><div>{1}{2}{3}</div></li>\n", state, text,
                  reproduce.empty() ? Html() : html("<pre>{}</pre>", reproduce),
                  fix.empty() ? Html() : html("<p>Fix: {}</p>", fix));
  }
  return items.empty() ? items : html("<ul class='notices card'>{}</ul>\n", items);
}

Html header_html(const std::string& kind, const Headline& headline, const std::string& subtitle,
                 const Labels& labels) {
  Html tags;
  for (const auto& [key, value] : labels) tags += html("<li>{}=<b>{}</b></li>", key, value);
  return html(
      "<header><p class='topic'>trainbench · {}</p><h1 class='{}'>{}</h1><p class='subject'>{}</p>"
      "<p>{}</p><ul class='labels'>{}</ul></header>\n",
      kind, headline.state, headline.text, headline.subject, subtitle, tags);
}

// `trend` is of the runs before it.
Html opening_html(const Run& run, const std::optional<Answer>& trend) {
  std::vector<Answer> found = answers(run);
  if (trend) found.insert(found.begin(), *trend);
  std::vector<Notice> notices = notices_of(run);
  std::erase_if(notices, [](const Notice& notice) { return notice.state == "note"; });
  return html("{}{}{}",
              header_html(run_title(run), headline_of(run), run_subtitle(run), run.labels),
              answers_html(found), notices_html(notices));
}

std::vector<PageSection> run_sections(const Run& run, Palette& palette) {
  return {advice_section(run, palette),
          sweep_section(run, palette),
          speedup_section(run, palette),
          step_parts_section(run),
          thread_section(run, palette),
          peak_section(run, palette),
          training_speed_section(run, palette),
          learning_section(run, palette),
          {"Tables", "Every time is of a checked result; a wrong result has none.",
           tables_html(run_tables(run))},
          {"Environment", "", tables_html(environment_tables(run))},
          {"Findings", "",
           run.findings.empty() ? html("<p class='card'>The checks found nothing to report.</p>")
                                : notices_html(finding_notices(run))},
          {"Repeat", "The command that made this run.",
           html("<pre class='card'>{}</pre>", run.command)}};
}

Html article_html(const Html& opening, std::size_t number,
                  const std::vector<PageSection>& sections) {
  Html links;
  Html bodies;
  for (const auto& [title, explanation, body] : sections) {
    if (body.empty()) continue;
    std::string id = number == 1 ? title : fmt::format("{} {}", title, number);
    std::ranges::replace(id, ' ', '-');
    links += html("<a href='#{}'>{}</a>", id, title);
    bodies +=
        html("<section id='{}'><h2>{}</h2><p>{}</p>\n{}</section>\n", id, title, explanation, body);
  }
  return html("<article>{}<nav>{}</nav>\n{}</article>\n", opening, links, bodies);
}

std::string whole_page(const std::string& title, const Html& articles) {
  return html(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">
<title>trainbench: {}</title>
<link rel="icon" href="data:,">
<style>
{}{}</style>
</head>
<body>
{}<main>
{}</main>
<script>
{}</script>
</body>
</html>
)",
              title, page_asset("style"), stacking_style(page_asset("stacked")),
              marker_definitions(), articles, page_asset("tables"))
      .text;
}

}  // namespace

Html answers_html(const std::vector<Answer>& answers) {
  Html cards;
  for (const auto& [topic, headline, detail, command, state] : answers) {
    // Without a headline it is a remark on the others.
    const std::string_view shape = headline.empty() ? " remark" : command.empty() ? "" : " broad";
    cards += html("<div class='card answer{}'><p class='topic'>{}</p>{}<p>{}</p>{}</div>\n", shape,
                  topic,
                  headline.empty() ? Html() : html("<h2 data-state='{}'>{}</h2>", state, headline),
                  detail, command.empty() ? Html() : html("<pre>{}</pre>", command));
  }
  return html("<div class='answers'>{}</div>\n", cards);
}

std::string render_html(Runs runs) {
  Palette palette;
  for (const BackendRecord& backend : runs.back().backends) {
    if (backend.unavailable.empty()) style_of(backend.name, palette);
  }
  Html articles;
  std::size_t number = 0;
  for (const Run* run : latest_of_each_kind(runs)) {
    std::vector<PageSection> sections = run_sections(*run, palette);
    std::optional<Answer> trend;
    if (++number == 1 && runs.size() > 1) {
      History history = history_of(runs);
      trend = trend_answer(history);
      sections.insert(sections.begin(), history_section(std::move(history), palette));
    }
    articles += article_html(opening_html(*run, trend), number, sections);
  }
  return whole_page(headline_of(runs.back()).text, articles);
}

std::string judgement_html(const Judgement& judgement) {
  constexpr std::size_t most_runs_drawn = 365;
  Palette palette;
  const std::string subtitle = judgement_subtitle(judgement);
  const Headline headline = judgement_headline(judgement);
  const Html opening = html("{}{}{}", header_html("History", headline, subtitle, {}),
                            answers_html(judgement_answers(judgement)),
                            notices_html(finding_notices({.findings = judgement.findings})));
  const std::vector<PageSection> sections{
      step_section(judgement, palette),
      {"Series",
       "Noise is one deviation of a calm run. Visible is the smallest slow-down that the newest "
       "run alone would have shown.",
       tables_html(judgement_series_tables(judgement))},
      history_section(
          history_of(judgement.runs.last(std::min(judgement.runs.size(), most_runs_drawn))),
          palette)};
  return whole_page(headline.text, article_html(opening, 1, sections));
}

}  // namespace trainbench
