#include "tests/fuzz/fuzz.h"

namespace trainbench {

// Through the front door, so that the line reader and the choice of format are fuzzed too.
void import_fuzzed(std::string_view text, ShapeCollector& collector) {
  collector.shapes = import_text(text, {.read_batch = [](const auto&) { return std::nullopt; }});
}

}  // namespace trainbench
