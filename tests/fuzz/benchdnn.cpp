#include "tests/fuzz/fuzz.h"
#include "workloads/text.h"

namespace trainbench {

// Form feeds part the input into the files input, input1 and so on; nothing on disk is read.
void import_fuzzed(std::string_view text, ShapeCollector& collector) {
  const std::vector<std::string_view> files = split(text, '\f');
  const auto read_batch = [&](const std::filesystem::path& path) -> std::optional<std::string> {
    for (std::size_t i = 0; i < files.size(); ++i) {
      if (path == "input" + (i == 0 ? "" : std::to_string(i))) return std::string(files[i]);
    }
    return std::nullopt;
  };
  read_benchdnn(files[0], {.read_batch = read_batch}, collector);
}

}  // namespace trainbench
