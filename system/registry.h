#pragma once

#include <optional>
#include <string>
#include <vector>

// The part of Windows' registry under HKEY_LOCAL_MACHINE. On other systems it is empty.
namespace trainbench {

std::vector<std::string> registry_subkeys(const std::string& key);
std::optional<std::string> registry_text(const std::string& key, const std::string& value);

}  // namespace trainbench
