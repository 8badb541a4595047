#include "system/registry.h"

#include <array>

#include "system/windows/api.h"

namespace trainbench {

std::vector<std::string> registry_subkeys(const std::string& key) {
  std::vector<std::string> names;
  HKEY opened = nullptr;
  if (RegOpenKeyExW(HKEY_LOCAL_MACHINE, widened(key).c_str(), 0, KEY_READ, &opened) != 0)
    return names;
  std::array<wchar_t, 256> name{};
  for (DWORD at = 0; RegEnumKeyW(opened, at, name.data(), 256) == 0; ++at) {
    names.push_back(narrowed(name.data()));
  }
  RegCloseKey(opened);
  return names;
}

std::optional<std::string> registry_text(const std::string& key, const std::string& value) {
  std::array<wchar_t, 4096> text{};
  DWORD bytes = sizeof text;
  if (RegGetValueW(HKEY_LOCAL_MACHINE, widened(key).c_str(), widened(value).c_str(), RRF_RT_REG_SZ,
                   nullptr, text.data(), &bytes) != 0) {
    return std::nullopt;
  }
  return narrowed(text.data());
}

}  // namespace trainbench
