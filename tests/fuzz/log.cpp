#include "tests/fuzz/fuzz.h"

namespace trainbench {

void import_fuzzed(std::string_view text, ShapeCollector& collector) {
  std::istringstream stream{std::string(text)};
  LineReader lines(stream, collector.file());
  read_onednn_log(lines.next().value_or(""), lines, collector);
}

}  // namespace trainbench
