#include <dlfcn.h>
#include <mach-o/dyld.h>

#include <array>
#include <climits>

#include "system/cpu.h"
#include "system/files.h"
#include "system/shared_library.h"

namespace trainbench {

std::filesystem::path executable_path() {
  std::array<char, PATH_MAX> path{};
  std::uint32_t size = path.size();
  _NSGetExecutablePath(path.data(), &size);
  return std::filesystem::canonical(path.data());
}

std::vector<int> cpus_of_this_thread() { return {}; }

std::vector<std::string> loaded_libraries() {
  std::vector<std::string> files;
  for (std::uint32_t image = 0; image < _dyld_image_count(); ++image) {
    files.emplace_back(_dyld_get_image_name(image));
  }
  return files;
}

// No call tells a handle's file, but opening a file again gives its handle.
std::string SharedLibrary::path() const {
  for (const std::string& file : loaded_libraries()) {
    if (dlopen(file.c_str(), RTLD_LAZY | RTLD_NOLOAD) == handle_) return file;
  }
  return "";
}

}  // namespace trainbench
