#include "tests/fuzz/fuzz.h"

namespace trainbench {

void import_fuzzed(std::string_view text, ShapeCollector& collector) {
  if (has_csv_header(text, true)) read_csv(text, collector);
}

}  // namespace trainbench
