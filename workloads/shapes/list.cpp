#include "workloads/shapes/formats.h"
#include "workloads/text.h"

namespace trainbench {

bool starts_like_case(std::string_view line) {
  const std::size_t colon = line.find(':');
  if (colon == std::string_view::npos) return false;
  const std::string workload = lower_case(trim(line.substr(0, colon)));
  const bool is_word = workload.find_first_not_of("abcdefghijklmnopqrstuvwxyz") == workload.npos;
  // Only a preset goes without a key.
  return is_word && (contains(line, "=") || workload == Ppo::name || workload == Inference::name);
}

void read_case_list(std::string_view text, ShapeCollector& collector) {
  for (Index number = 1; !text.empty(); ++number) {
    collector.at_line(number, [&] {
      if (const auto counted = parse_list_line(take_line(text))) collector.add(*counted);
    });
  }
}

}  // namespace trainbench
