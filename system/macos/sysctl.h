#pragma once

#include <sys/sysctl.h>

#include <array>
#include <cstdint>
#include <string>

namespace trainbench {

// 0 if there is none of that name. One of 32 bits fills the low half.
inline std::int64_t sysctl_number(const char* name) {
  std::int64_t number = 0;
  std::size_t size = sizeof number;
  sysctlbyname(name, &number, &size, nullptr, 0);
  return number;
}

inline std::string sysctl_text(const char* name) {
  std::array<char, 256> text{};
  std::size_t size = text.size() - 1;
  sysctlbyname(name, text.data(), &size, nullptr, 0);
  return text.data();
}

}  // namespace trainbench
