#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/run.h"

namespace trainbench {

// An exporter: a run in, bytes out.
struct Format {
  std::string name;
  std::string (*render)(const Run& run);
};

// The first is the default.
const std::vector<Format>& formats();

std::string render_table(const Run& run);
std::string render_json(const Run& run);
std::string render_csv(const Run& run);

}  // namespace trainbench
