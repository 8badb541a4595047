#include "system/host.h"

#include <uv.h>

#include <array>
#include <fstream>
#include <iomanip>

#include "system/platform.h"

namespace trainbench {

Host this_host() {
  std::array<char, UV_MAXHOSTNAMESIZE> name{};
  std::size_t size = name.size();
  uv_os_gethostname(name.data(), &size);
  uv_utsname_t system{};
  uv_os_uname(&system);
  Host host{name.data(), system.sysname, system.release, system.machine};
  // libuv calls the system MINGW32_NT or Windows_NT, by the compiler, and has its edition apart.
  if (platform.name == "windows") host.os = *system.version != 0 ? system.version : "Windows";
  if (platform.name == "macos") host.os = "macOS";
  if (platform.name != "linux") return host;
  std::ifstream release("/etc/os-release");
  for (std::string key; std::getline(release >> std::ws, key, '=');) {
    if (key == "PRETTY_NAME") release >> std::quoted(host.os);
    release.ignore(1000, '\n');
  }
  return host;
}

std::string user_name() {
  uv_passwd_t user{};
  if (uv_os_get_passwd(&user) != 0) return "";
  std::string name = user.username;
  uv_os_free_passwd(&user);
  return name;
}

std::optional<std::string> home_folder() {
  std::array<char, 4096> path{};
  std::size_t size = path.size();
  if (uv_os_homedir(path.data(), &size) != 0) return std::nullopt;
  return path.data();
}

std::string with_home_folder(std::string path) {
  if (path.starts_with("~/") || path.starts_with("~\\"))
    path.replace(0, 1, home_folder().value_or("~"));
  return path;
}

}  // namespace trainbench
