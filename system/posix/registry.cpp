#include "system/registry.h"

namespace trainbench {

std::vector<std::string> registry_subkeys(const std::string& /*key*/) { return {}; }

std::optional<std::string> registry_text(const std::string& /*key*/, const std::string& /*value*/) {
  return std::nullopt;
}

}  // namespace trainbench
