// GitHub's flavour, for a pull request or a job summary.

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <sstream>

#include "reports/formats/formats.h"
#include "reports/formats/judgement_formats.h"
#include "reports/run/names.h"
#include "reports/statistics/series.h"
#include "reports/views/answers.h"
#include "reports/views/history.h"
#include "reports/views/judgement_tables.h"
#include "reports/views/notices.h"
#include "reports/views/tables.h"
#include "reports/words.h"

namespace trainbench {
namespace {

// Text in a code span is the only kind that GitHub makes no link, mention or emoji of.
std::string code_span(const std::string& text) {
  if (text.empty()) return text;
  std::string fence = "`";
  while (text.find(fence) != std::string::npos) fence += '`';
  const std::string_view padding = fence.size() > 1 ? " " : "";
  return fmt::format("{0}{1}{2}{1}{0}", fence, padding, printable(text));
}

bool is_inert(std::string_view word) {
  if (word.find_first_not_of("0123456789:") == std::string_view::npos) {
    return std::ranges::count(word, ':') < 2;  // a time of day, and no emoji
  }
  if (word.ends_with(':')) word.remove_suffix(1);
  const auto inert_letter = [](unsigned char letter) {
    return letter >= 0x80 || std::isalnum(letter) != 0 ||
           std::string_view(",.;()%+-/'\"=?").find(letter) != std::string_view::npos;
  };
  return word.find("www.") == std::string_view::npos && std::ranges::all_of(word, inert_letter);
}

// Never to start a line, where even a dash means something.
std::string markdown_words(const std::string& text) {
  std::istringstream words(text);
  std::string line;
  for (std::string word; words >> word;) {
    line += (line.empty() ? "" : " ") + (is_inert(word) ? word : code_span(word));
  }
  return line;
}

std::string markdown_cell(const Cell& cell) {
  std::string text = " ";
  for (const char letter :
       cell.style == CellStyle::code ? code_span(cell.text) : markdown_words(cell.text)) {
    if (letter == '|') text += '\\';
    text += letter;
  }
  return text + " |";
}

std::string markdown_table(const Table& table, bool folded) {
  // A comment on GitHub holds 65,536 characters.
  constexpr std::size_t max_rows = 150;
  std::string text = "|";
  std::string rule = "|";
  for (const Cell& cell : table.rows[0].cells) {
    text += markdown_cell({.text = cell.column});
    rule += cell.style == CellStyle::number ? "--:|" : "---|";
  }
  text += '\n' + rule + '\n';
  for (const TableRow& row : std::span(table.rows).first(std::min(max_rows, table.rows.size()))) {
    text += '|';
    for (const Cell& cell : row.cells) text += markdown_cell(cell);
    text += '\n';
  }
  if (table.rows.size() > max_rows) {
    text += fmt::format("\nThe HTML report has {} more rows.\n", table.rows.size() - max_rows);
  }
  const std::string heading = "\n### " + markdown_words(table.title) + "\n\n";
  return heading +
         (folded ? "<details><summary>Show</summary>\n\n" + text + "\n</details>\n" : text);
}

std::string markdown_tables(TableList tables, std::size_t max_open_rows = 25) {
  std::string text;
  for (const Table& table : page_tables(std::move(tables))) {
    text += markdown_table(table, table.rows.size() > max_open_rows);
  }
  return text;
}

std::string markdown_notices(const std::vector<Notice>& notices) {
  constexpr std::size_t max_notices = 50;
  std::vector<std::string> items;
  for (const auto& [state, text, reproduce, fix] : notices) {
    items.push_back(fmt::format("**{}:** {}", state, markdown_words(text)));
    if (!reproduce.empty()) items.back() += "; to repeat it: " + code_span(reproduce);
    if (!fix.empty()) items.back() += "; fix: " + markdown_words(fix);
  }
  if (items.size() > max_notices) {
    items[max_notices] = fmt::format("and {} more", items.size() - max_notices);
    items.resize(max_notices + 1);
  }
  std::string text = items.empty() ? "" : "\n### Notices\n\n";
  for (const std::string& item : items) text += "- " + item + '\n';
  return text;
}

std::string markdown_answers(const std::vector<Answer>& answers) {
  std::string text;
  for (const auto& [topic, headline, detail, command, state] : answers) {
    text +=
        fmt::format("- **{}:** {}{} {}\n", markdown_words(topic), markdown_words(headline),
                    headline.empty() || headline.ends_with('.') ? "" : ".", markdown_words(detail));
    if (!command.empty()) text += "  - " + code_span(command) + '\n';
  }
  return text;
}

std::string markdown_run(const Run& run) {
  std::string text = fmt::format("## trainbench: {}\n\nOn {}", markdown_words(run_title(run)),
                                 markdown_words(run_subtitle(run)));
  for (const auto& [key, value] : run.labels) text += " · " + code_span(key + '=' + value);
  text += "\n\n";
  text += markdown_answers(answers(run));
  for (const Advice* advice : run.all_advice()) {
    if (run.further_advice.empty()) break;
    text += "\n### " + code_span(advice->case_name) + "\n\n" +
            markdown_answers(advice_answers(*advice));
  }
  text += markdown_notices(notices_of(run)) + markdown_tables(run_tables(run));
  text += markdown_tables(environment_tables(run), 0);
  return text + "\nTo repeat the run: " + code_span(run.command) + '\n';
}

}  // namespace

std::string judgement_markdown(const Judgement& judgement) {
  return fmt::format("## trainbench history: {}\n\n**Outcome:** {}.\n\nOf {}.\n",
                     name_of(judgement.outcome), markdown_words(judgement.reason),
                     markdown_words(judgement_subtitle(judgement))) +
         markdown_tables(judgement_change_tables(judgement)) +
         markdown_notices(finding_notices({.findings = judgement.findings})) +
         markdown_tables(judgement_series_tables(judgement));
}

std::string render_markdown(Runs runs) {
  std::string text;
  for (const Run* run : latest_of_each_kind(runs)) {
    text += (text.empty() ? "" : "\n") + markdown_run(*run);
  }
  if (runs.size() == 1) return text;
  const History history = history_of(runs);
  return text + fmt::format("\n## History of {}\n", counted(std::ssize(runs), "run")) +
         markdown_tables({change_table(history), trend_table(history)});
}

}  // namespace trainbench
