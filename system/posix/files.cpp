#include <sys/file.h>

#include <cerrno>

#include "system/descriptor.h"
#include "system/libuv/error.h"

namespace trainbench {

std::system_error libuv_error(int code, const std::string& what) {
  return {-code, std::generic_category(), what};
}

bool Descriptor::try_lock() const {
  return flock(number_, LOCK_EX | LOCK_NB) == 0 || errno != EAGAIN;
}

}  // namespace trainbench
