#include <cstdlib>

#include "system/cpu.h"
#include "system/files.h"
#include "system/process.h"
#include "system/windows/api.h"

namespace trainbench {

std::filesystem::path executable_path() { return file_of_module(GetCurrentProcess(), nullptr); }

bool set_default_variable(const char* name, const char* value) {
  if (std::getenv(name) != nullptr) return false;
  // The C runtime has a copy of its own, in which an empty value means none.
  return _putenv_s(name, value) == 0 && SetEnvironmentVariableA(name, value) != 0;
}

std::vector<int> cpus_of_this_thread() {
  GROUP_AFFINITY affinity{};
  std::vector<int> cpus;
  if (GetThreadGroupAffinity(GetCurrentThread(), &affinity) == 0) return cpus;
  for (int bit = 0; bit < cpus_per_group; ++bit) {
    if ((affinity.Mask >> bit & 1) != 0) cpus.push_back(affinity.Group * cpus_per_group + bit);
  }
  return cpus;
}

}  // namespace trainbench
