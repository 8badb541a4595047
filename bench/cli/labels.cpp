#include "bench/cli/labels.h"

#include <fmt/format.h>

#include "workloads/input_error.h"
#include "workloads/text.h"

namespace trainbench {

void declare_labels(Options& options, Labels& labels) {
  options.value("--label", "KEY=VALUE", "Tags the run, as in commit=1a2b3c; may be repeated",
                [&labels](const std::string& text) {
                  constexpr std::size_t max_bytes = 4096;
                  const std::size_t equals = text.find('=');
                  const std::string key(trim(std::string_view(text).substr(0, equals)));
                  if (equals == std::string::npos || key.empty()) {
                    throw InputError(fmt::format("expected KEY=VALUE, not '{}'", excerpt(text)));
                  }
                  if (text.size() > max_bytes) {
                    throw InputError(fmt::format("a label may have at most {} bytes", max_bytes));
                  }
                  const std::string value = text.substr(equals + 1);
                  if (labels.try_emplace(key, value).first->second != value) {
                    throw InputError(fmt::format("'{}' is given two values", excerpt(key)));
                  }
                });
}

}  // namespace trainbench
