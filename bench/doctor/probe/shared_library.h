#pragma once

#include <dlfcn.h>
#include <link.h>

#include <filesystem>
#include <string>
#include <vector>

namespace trainbench::doctor {

// The first of some libraries that loads. It is never closed: the probe ends soon, and drivers
// have crashed on being unloaded.
class SharedLibrary {
 public:
  explicit SharedLibrary(const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      if (handle_ == nullptr) handle_ = dlopen(name.c_str(), RTLD_LAZY);
    }
  }

  explicit operator bool() const { return handle_ != nullptr; }

  // Null if the library, or the symbol, is not there.
  template <class Type>
  Type* symbol(const std::string& name) const {
    return handle_ ? reinterpret_cast<Type*>(dlsym(handle_, name.c_str())) : nullptr;
  }

  // A function's status, or -1 if it is not there.
  template <class... Arguments>
  int call(const std::string& name, Arguments... arguments) const {
    const auto function = symbol<int(Arguments...)>(name);
    return function ? function(arguments...) : -1;
  }

  // Where the loader found it.
  std::string path() const {
    link_map* map = nullptr;
    dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&map));
    return std::filesystem::path(map->l_name).lexically_normal();
  }

  // What follows ".so." in the name of the file behind the links.
  std::string file_version() const {
    const std::string name = std::filesystem::canonical(path()).filename();
    const std::size_t at = name.find(".so.");
    return at == std::string::npos ? "" : name.substr(at + 4);
  }

 private:
  void* handle_ = nullptr;
};

}  // namespace trainbench::doctor
