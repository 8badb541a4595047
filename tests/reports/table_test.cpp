#include "reports/views/table.h"

#include <gmock/gmock.h>

#include "reports/formats/formats.h"
#include "reports/formats/html/markup.h"
#include "reports/words.h"
#include "tests/reports/sample_runs.h"

namespace trainbench {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TableRow fruit_row(const std::string& name, std::optional<double> count) {
  return {{Cell{"Fruit", name}.in_column(name_layout),
           number_cell("Count", count, whole_text).in_column().otherwise("-"),
           Cell{"Never filled", ""}.in_column(), Cell{"Origin", "far away"},
           Cell{"", name == "fig" ? "best" : ""}.in_sentence("  <- {}")}};
}

Table fruit_table(std::vector<TableRow> rows) {
  return {"Fruit", {{"In stock"}}, std::move(rows), Headings::above_rows};
}

TEST(Table, ATerminalAlignsTheCellsThatAskForAPlace) {
  const std::string long_name(27, 'x');
  EXPECT_EQ(table_text(fruit_table({fruit_row("fig", 1200), fruit_row("a\x1bpple", {})})),
            "In stock\n"
            "          count\n"
            "  fig     1,200  <- best\n"
            "  a pple      -\n");
  EXPECT_THAT(table_text(fruit_table({fruit_row(long_name, 1)})),
              testing::EndsWith("  " + long_name + '\n' + std::string(34, ' ') + "1\n"));
}

TEST(Table, APageJoinsOneTitleAndKeepsTheFilledColumns) {
  TableRow aside = fruit_row("plum", 3);
  aside.shown = Shown::in_terminal;
  const TableList tables =
      page_tables(joined({{fruit_table({fruit_row("fig", {}), aside})},
                          paragraph({{"Words"}}),
                          on_pages({fruit_table({fruit_row("pear", 2), aside})})}));
  ASSERT_EQ(tables.size(), 1);
  ASSERT_EQ(tables[0].rows.size(), 2);
  const auto cell = [](const std::string& column, const std::string& text) {
    return AllOf(testing::Field(&Cell::column, column), testing::Field(&Cell::text, text));
  };
  EXPECT_THAT(tables[0].rows[1].cells,
              ElementsAre(cell("Fruit", "pear"), cell("Count", "2"), cell("Origin", "far away")));
}

TEST(Table, OnlyATerminalIsShortened) {
  const TableList tables =
      shortened(fruit_table({fruit_row("fig", 1), fruit_row("pear", 2)}), 1, " elsewhere");
  EXPECT_EQ(table_text(tables.at(0)) + table_text(tables.at(1)),
            "In stock\n       count\n  fig      1  <- best\n  and 1 more elsewhere\n");
  EXPECT_THAT(tables_html(tables).text, HasSubstr("pear"));
}

TEST(Table, OneRowIsRenderedThreeWays) {
  const std::vector runs{run_of_day(
      1, {timed_row("gemm:a", "base", 2e-3), untimed_row("gemm:a", "none", Status::skipped),
          untimed_row("gemm:a", "bad", Status::wrong), timed_row("gemm:a", "fast", 1e-3)})};
  EXPECT_EQ(rendered("table", runs), R"(
                     time   GFLOP/s  peak   speed-up (95% interval)
gemm:a
  base            2.00 ms     0.500         baseline
  bad               wrong
  fast            1.00 ms      1.00         2.00x (2.00 to 2.00)       <- fastest

wrong: bad on gemm:a: why
skipped: none: why
)");
  EXPECT_THAT(rendered("markdown", runs),
              HasSubstr("| `fast` | fastest | 1.00 ms | 1.00 | 2.00x (2.00 to 2.00) |"));
  EXPECT_THAT(rendered("html", runs),
              HasSubstr("<td class='words' data-label='Status' data-state='fastest'>fastest</td>"
                        "<td class='number' data-label='Time' data-order='0.001'>1.00 ms</td>"));
}

}  // namespace
}  // namespace trainbench
