// libuv's loader has one mode only, and tells no paths. Boost.DLL would have workers link
// Boost.Filesystem.
#include "system/shared_library.h"

#include <dlfcn.h>

#include <array>

namespace trainbench {

SharedLibrary::SharedLibrary(const std::string& name, Loading loading) {
  constexpr std::array flags{RTLD_LAZY, RTLD_NOW, RTLD_NOW | RTLD_GLOBAL, RTLD_LAZY | RTLD_NOLOAD};
  handle_ = dlopen(name.c_str(), flags.at(static_cast<std::size_t>(loading)));
  if (const char* error = handle_ ? nullptr : dlerror()) error_ = error;
}

void* SharedLibrary::address_of(const std::string& name) const {
  return dlsym(handle_, name.c_str());
}

std::string library_holding(const void* address) {
  Dl_info info{};
  return dladdr(address, &info) != 0 && info.dli_fname != nullptr ? info.dli_fname : "";
}

}  // namespace trainbench
