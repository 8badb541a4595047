#include "system/limits.h"

#include "system/windows/api.h"

namespace trainbench {

// A container's limit is that of its job, in hundredths of a percent of the machine.
std::optional<double> cpu_quota(const std::filesystem::path& /*root*/) {
  JOBOBJECT_CPU_RATE_CONTROL_INFORMATION rate{};
  QueryInformationJobObject(nullptr, JobObjectCpuRateControlInformation, &rate, sizeof rate,
                            nullptr);
  if ((rate.ControlFlags & JOB_OBJECT_CPU_RATE_CONTROL_HARD_CAP) == 0) return std::nullopt;
  return rate.CpuRate / 1e4 * GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

Memory this_memory(const std::filesystem::path& /*root*/) {
  MEMORYSTATUSEX status{sizeof status};
  GlobalMemoryStatusEx(&status);
  const auto available = static_cast<double>(status.ullAvailPhys);
  return {static_cast<double>(status.ullTotalPhys), available, available};
}

}  // namespace trainbench
