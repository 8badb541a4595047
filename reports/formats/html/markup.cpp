#include "reports/formats/html/markup.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>

namespace trainbench {
namespace {

std::string_view style_class(CellStyle style) {
  return std::array{"words", "code", "number", "words"}[static_cast<std::size_t>(style)];
}

// A longer text wraps, down to the least width that style.css gives it.
constexpr std::size_t most_unbroken_letters = 15;

// What each column's cells are like, as classes: `long` ones wrap, and in a stacked table they
// take a whole line and `wide` ones two places.
std::vector<std::string_view> column_shapes(const Table& table) {
  constexpr std::size_t most_narrow_letters = 13;
  std::vector<std::string_view> shapes;
  for (const Cell& first : table.rows[0].cells) {
    std::size_t letters = 0;
    for (const TableRow& row : table.rows) {
      letters = std::max(letters, row.cells[shapes.size()].text.size());
    }
    const bool is_long = first.style != CellStyle::number && letters > most_unbroken_letters;
    shapes.emplace_back(is_long ? " long" : letters > most_narrow_letters ? " wide" : "");
  }
  return shapes;
}

bool has_long_word(const std::string& text) {
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    if (word.size() > most_unbroken_letters) return true;
  }
  return false;
}

// The widths, in em, for which the style has rules.
constexpr int width_step = 6;
constexpr int most_width = 108;

// What the columns need side by side, with each heading broken at its spaces.
int needed_width(const Table& table, const std::vector<std::string_view>& shapes) {
  constexpr double letter = 0.58;
  constexpr double long_text = 8;
  constexpr double padding = 1.2;
  double width = 2;
  for (std::size_t i = 0; i < table.rows[0].cells.size(); ++i) {
    double widest = 0;
    std::istringstream heading(table.rows[0].cells[i].column);
    for (std::string word; heading >> word;) {
      widest = std::max(widest, std::min(long_text, letter * static_cast<double>(word.size())));
    }
    for (const TableRow& row : table.rows) {
      const auto letters = static_cast<double>(row.cells[i].text.size());
      widest = std::max(widest, shapes[i] == " long" ? long_text : letter * letters);
    }
    width += widest + padding;
  }
  return std::min(most_width, width_step * static_cast<int>(std::ceil(width / width_step)));
}

// A case is best broken after a comma.
Html breakable(const std::string& text) {
  Html parts;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size() - 1) + 1;
    parts += html("{}{}", start > 0 ? Html{"<wbr>"} : Html(), text.substr(start, end - start));
    start = end;
  }
  return parts;
}

Html cell_html(const Cell& cell, std::string_view shape) {
  Html attributes;
  if (cell.number) attributes = html(" data-order='{:.9g}'", *cell.number);
  if (cell.style == CellStyle::state) attributes = html(" data-state='{}'", cell.text);
  return html("<td class='{}{}' data-label='{}'{}>{}</td>", style_class(cell.style), shape,
              cell.column, attributes,
              cell.style == CellStyle::number ? html("{}", cell.text) : breakable(cell.text));
}

Html table_html(const Table& table) {
  const std::vector<std::string_view> shapes = column_shapes(table);
  Html head;
  for (const Cell& cell : table.rows[0].cells) {
    // A back end's name may be a heading.
    head += html("<th scope='col' class='{}{}'>{}</th>", style_class(cell.style),
                 has_long_word(cell.column) ? " long" : "", cell.column);
  }
  Html body;
  for (const TableRow& row : table.rows) {
    Html cells;
    for (std::size_t i = 0; i < shapes.size(); ++i) cells += cell_html(row.cells[i], shapes[i]);
    body += html("<tr>{}</tr>\n", cells);
  }
  return html(
      "<div class='table card'><header><h3>{0}</h3></header>"
      "<div class='scroll' role='region' aria-label='{0}'>"
      "<table "
      "class='needs-{3}'><thead><tr>{1}</tr></thead><tbody>\n{2}</tbody></table></div></div>\n",
      table.title, head, body, needed_width(table, shapes));
}

}  // namespace

std::string markup_of(std::string_view text) {
  constexpr std::string_view signs = "&<>\"'";
  constexpr std::array entities{"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
  std::string markup;
  for (const char letter : text) {
    const std::size_t sign = signs.find(letter);
    markup += sign == std::string_view::npos ? std::string_view(&letter, 1) : entities[sign];
  }
  return markup;
}

Html tables_html(TableList tables) {
  Html all;
  for (const Table& table : page_tables(std::move(tables))) all += table_html(table);
  return all;
}

Html stacking_style(const Html& rules) {
  const auto rules_of = [&](const std::string& selector) {
    std::string text;
    for (const char sign : rules.text) text += sign == '&' ? selector : std::string(1, sign);
    return text;
  };
  // The script's last resort, for a font that is wider than was assumed.
  std::string style = rules_of("table.stacked");
  for (int width = width_step; width <= most_width; width += width_step) {
    style += fmt::format("@container (max-width: {}em) {{\n{}}}\n", width,
                         rules_of(fmt::format("table.needs-{}", width)));
  }
  return {style};
}

}  // namespace trainbench
