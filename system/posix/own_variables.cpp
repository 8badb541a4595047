#include <cstdlib>

#include "system/process.h"

namespace trainbench {

bool set_default_variable(const char* name, const char* value) {
  return std::getenv(name) == nullptr && setenv(name, value, /*replace=*/0) == 0;
}

}  // namespace trainbench
