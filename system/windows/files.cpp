#include <uv.h>

#include <map>

#include "system/descriptor.h"
#include "system/libuv/error.h"

namespace trainbench {

std::system_error libuv_error(int code, const std::string& what) {
  const std::map<int, int> causes{{UV_EACCES, EACCES}, {UV_EAGAIN, EAGAIN},
                                  {UV_EBUSY, EBUSY},   {UV_EEXIST, EEXIST},
                                  {UV_ENOENT, ENOENT}, {UV_ENOTDIR, ENOTDIR},
                                  {UV_ENOSPC, ENOSPC}, {UV_EPERM, EACCES},
                                  {UV_EROFS, EROFS},   {UV_ENAMETOOLONG, ENAMETOOLONG}};
  const auto cause = causes.find(code);
  if (cause != causes.end()) return {cause->second, std::generic_category(), what};
  return {EIO, std::generic_category(), what + " (" + uv_strerror(code) + ")"};
}

// A lock forbids reading here, so it is on a byte far beyond the file's end.
bool Descriptor::try_lock() const {
  OVERLAPPED place{};
  place.OffsetHigh = 1 << 30;
  return LockFileEx(uv_get_osfhandle(number_), LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY,
                    0, 1, 0, &place) != 0 ||
         GetLastError() != ERROR_LOCK_VIOLATION;
}

}  // namespace trainbench
