#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/views/table.h"

namespace trainbench {

// An exporter: runs in, bytes out.
struct Format {
  std::string name;
  std::string (*render)(Runs runs);
  std::string extension;       // of the files that get this format unless another is named
  bool is_for_people = false;  // and so has the short names
};

// The first is the default.
const std::vector<Format>& formats();
std::vector<std::string> format_names();
// `name` is one of format_names().
std::string render(std::string_view name, Runs runs);

// For a terminal: the caption, and the cells that have a place there.
std::string table_text(Table table);
std::string render_table(const Run& run);
std::string render_tables(Runs runs);
std::string render_csv(Runs runs);
std::string render_markdown(Runs runs);
// One file that needs nothing else. All is drawn there; the script only arranges tables.
std::string render_html(Runs runs);
std::string render_google_benchmark(Runs runs);
std::string render_github_action(Runs runs);
std::string render_bencher(Runs runs);
std::string render_prometheus(Runs runs);

}  // namespace trainbench
