// Windows keeps neither clock.
#include "system/contention.h"

namespace trainbench {

double seconds_kept_waiting(int /*process*/, const std::filesystem::path& /*root*/) { return 0; }

double seconds_stolen(const std::vector<int>& /*cpus*/, const std::filesystem::path& /*root*/) {
  return 0;
}

}  // namespace trainbench
