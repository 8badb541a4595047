#include "system/append_file.h"

#include <uv.h>

#include "system/libuv/error.h"

namespace trainbench {

AppendFile::AppendFile(std::filesystem::path path)
    : path_(std::move(path)), file_(path_, UV_FS_O_RDWR | UV_FS_O_CREAT | UV_FS_O_APPEND) {
  check(file_.get());
  if (!file_.try_lock()) check(UV_EAGAIN);
}

void AppendFile::append(std::string_view text) {
  uv_fs_t request;
  while (!text.empty()) {
    const uv_buf_t bytes = uv_buf_init(const_cast<char*>(text.data()), text.size());
    text.remove_prefix(check(uv_fs_write(nullptr, &request, file_.get(), &bytes, 1, -1, nullptr)));
  }
  if (unsynced_.seconds() < 1) return;
  check(uv_fs_fdatasync(nullptr, &request, file_.get(), nullptr));
  unsynced_ = {};
}

int AppendFile::check(int result) const {
  if (result < 0) throw libuv_error(result, "cannot write " + path_.string());
  return result;
}

}  // namespace trainbench
