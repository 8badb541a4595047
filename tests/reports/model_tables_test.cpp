#include <gmock/gmock.h>

#include "reports/run/run_json.h"
#include "reports/words.h"
#include "tests/reports/sample_runs.h"
#include "tests/support/says.h"

namespace trainbench {
namespace {

Result layered_row(const std::string& backend, double relu_seconds) {
  Result row = timed_row("model:net", backend, 0.5);
  const std::vector<LayerResult> layers{{"first", "linear", 0.1, 2e9},
                                        {"<b>", "relu", relu_seconds},
                                        {"second", "linear", 0.2, 1e9},
                                        {"optimizer", "optimizer", 0.1}};
  row.model = ModelFigures{1'234'567, 8, 2048, 300 << 20, layers};
  return row;
}

TEST(ModelTables, SetTheBackEndsSideBySideInEveryFormat) {
  const SavedRun run =
      run_from_json(run_json(run_of_day(1, {layered_row("plain", 0.1), layered_row("fusing", 0)})));
  EXPECT_THAT(
      rendered("table", {run}),
      testing::AllOf(Says("model:net: 1,234,567 parameters"), Says("plain 8.00 2,048 300 MiB"),
                     Says("linear 2 3.00 300 ms 60% 300 ms 75%"),
                     Says("all 4 3.00 500 ms 100% 400 ms 100%"), Says("<b> relu 100 ms 20% -")));
  EXPECT_THAT(rendered("markdown", {run}),
              testing::AllOf(Says("| `linear` | 2 | 3.00 | 300 ms (60%) | 300 ms (75%) |"),
                             Says("| `<b>` | `relu` | | 100 ms (20%) | - |")));
  EXPECT_THAT(rendered("html", {run}),
              testing::AllOf(Says("By layer: model:net"), Says("&lt;b&gt;"), Says("300 ms (75%)")));
  EXPECT_THAT(rendered("csv", {run}), testing::HasSubstr(",1234567,8,2048,314572800,model,net,"));
}

TEST(ModelTables, ManyBackEndsStillFitATerminal) {
  std::vector<Result> rows;
  for (int i = 0; i < 9; ++i) rows.push_back(layered_row(fmt::format("back-end-{}", i), 0.1));
  std::istringstream text(rendered("table", {run_of_day(1, rows)}));
  for (std::string line; std::getline(text, line);) EXPECT_LE(line.size(), table_columns) << line;
}

TEST(ModelTables, ARowWithoutATimeKeepsOnlyItsParameters) {
  Result row = layered_row("plain", 0.1);
  row.status = Status::wrong;
  const Json read = results_json(results_from_json(results_json({row})))[0];
  EXPECT_EQ(read.at("parameters"), 1'234'567);
  EXPECT_TRUE(read.at("samples_per_second").is_null());
  EXPECT_FALSE(read.contains("layers"));
}

}  // namespace
}  // namespace trainbench
