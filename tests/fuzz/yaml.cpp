#include "tests/fuzz/fuzz.h"

namespace trainbench {

void import_fuzzed(std::string_view text, ShapeCollector& collector) {
  read_trainer_yaml(text, {.obs = 8, .act = 2}, collector);
}

}  // namespace trainbench
