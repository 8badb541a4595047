#pragma once

// The only way into the page: html() escapes every argument that is not markup already.

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <type_traits>

#include "reports/views/table.h"

namespace trainbench {

struct Html {
  std::string text;

  Html& operator+=(const Html& more) {
    text += more.text;
    return *this;
  }
  bool empty() const { return text.empty(); }
};

// Safe between tags, and in an attribute within either kind of quotes.
std::string markup_of(std::string_view text);
inline std::string_view markup_of(const Html& markup) { return markup.text; }

template <class Number>
  requires std::is_arithmetic_v<Number>
Number markup_of(Number number) {
  return number;
}

template <class Value>
using MarkupOf = decltype(markup_of(std::declval<const Value&>()));

template <class... Values>
Html html(fmt::format_string<MarkupOf<Values>...> pattern, const Values&... values) {
  return {fmt::format(pattern, markup_of(values)...)};
}

// Each with its title. The page's script sorts and filters them.
Html tables_html(TableList tables);
// `rules` show the rows of the table `&` one below the other. The result applies them to each table
// wherever it has no room for its columns, on paper too.
Html stacking_style(const Html& rules);

}  // namespace trainbench
