#include "system/limits.h"

#include "system/macos/sysctl.h"

namespace trainbench {

std::optional<double> cpu_quota(const std::filesystem::path& /*root*/) { return std::nullopt; }

Memory this_memory(const std::filesystem::path& /*root*/) {
  const auto total = static_cast<double>(sysctl_number("hw.memsize"));
  // The percentage that `memory_pressure` calls free, which counts what the system can reclaim.
  const auto percent = static_cast<double>(sysctl_number("kern.memorystatus_level"));
  const double available = percent > 0 ? total * percent / 100 : total;
  return {total, available, available};
}

}  // namespace trainbench
