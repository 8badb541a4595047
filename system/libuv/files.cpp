#include "system/files.h"

#include <fmt/format.h>
#include <uv.h>

#include <array>
#include <fstream>
#include <sstream>
#include <thread>

#include "system/descriptor.h"
#include "system/libuv/error.h"
#include "system/platform.h"

namespace trainbench {

namespace {

// On Windows that is refused for the moment in which a virus scanner reads either file.
std::error_code replace_file(const std::filesystem::path& draft,
                             const std::filesystem::path& path) {
  std::error_code cause;
  for (int attempts = platform.name == "windows" ? 20 : 1;;) {
    rename(draft, path, cause);
    if (cause != std::errc::permission_denied || --attempts == 0) return cause;
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

}  // namespace

Descriptor::Descriptor(const std::filesystem::path& path, int libuv_flags) {
  uv_fs_t request;
  number_ = uv_fs_open(nullptr, &request, path.string().c_str(), libuv_flags, 0666, nullptr);
  uv_fs_req_cleanup(&request);
}

Descriptor::~Descriptor() {
  if (uv_fs_t request; number_ >= 0) uv_fs_close(nullptr, &request, number_, nullptr);
}

std::string read_text(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

void write_atomically(const std::filesystem::path& path, std::string_view text) {
  // Renaming over a device, a pipe or a link would replace it.
  const auto status = std::filesystem::symlink_status(path);
  const bool in_place = exists(status) && !is_regular_file(status);
  const std::string draft =
      in_place ? path.string() : fmt::format("{}.{}.tmp", path.string(), uv_os_getpid());
  std::ofstream file(draft, std::ios::binary);
  file << text;
  file.close();
  std::error_code cause(file ? 0 : errno, std::generic_category());
  if (file && !in_place) cause = replace_file(draft, path);
  if (file && !cause) return;
  if (!in_place) std::remove(draft.c_str());
  throw std::system_error(cause, "cannot write " + path.string());
}

bool create_new_file(const std::filesystem::path& path) {
  const int result = Descriptor(path, UV_FS_O_WRONLY | UV_FS_O_CREAT | UV_FS_O_EXCL).get();
  if (result < 0 && result != UV_EEXIST) throw libuv_error(result, "cannot write " + path.string());
  return result >= 0;
}

void flush_to_disk(const std::filesystem::path& path) {
  uv_fs_t request;
  // Windows flushes only what is open for writing, which a folder cannot be elsewhere.
  std::error_code unreadable;
  const Descriptor file(path, is_directory(path, unreadable) ? UV_FS_O_RDONLY : UV_FS_O_RDWR);
  uv_fs_fsync(nullptr, &request, file.get(), nullptr);
}

std::filesystem::path temporary_root() {
  // On Windows libuv knows only TMP and TEMP.
  const char* chosen = std::getenv("TMPDIR");
  if (chosen != nullptr && *chosen != '\0') return std::filesystem::absolute(chosen);
  std::array<char, 4096> path{};
  std::size_t size = path.size();
  const int error = uv_os_tmpdir(path.data(), &size);
  if (error != 0) throw libuv_error(error, "cannot use TMPDIR");
  // An empty TMPDIR means none, as it does to mktemp.
  return std::filesystem::absolute(size == 0 ? "/tmp" : path.data());
}

std::filesystem::path cache_folder(std::string_view name) {
  const char* chosen = std::getenv("XDG_CACHE_HOME");
  std::filesystem::path caches = chosen != nullptr ? chosen : "";
  if (!caches.is_absolute()) {
    std::array<char, 4096> home{};
    std::size_t size = home.size();
    if (uv_os_homedir(home.data(), &size) != 0 || size == 0) return {};
    caches = std::filesystem::path(home.data()) / ".cache";
  }
  return caches / "trainbench" / name;
}

TemporaryFolder::TemporaryFolder() {
  const std::string pattern = (temporary_root() / "trainbench-XXXXXX").string();
  uv_fs_t request;
  const int error = uv_fs_mkdtemp(nullptr, &request, pattern.c_str(), nullptr);
  if (error == 0) path_ = request.path;
  uv_fs_req_cleanup(&request);
  if (error != 0)
    throw libuv_error(error, "cannot make " + pattern + " (TMPDIR chooses the place)");
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  if (!kept_) std::filesystem::remove_all(path_, ignored);
}

}  // namespace trainbench
