#include "system/shared_library.h"

#include <cstring>

#include "system/windows/api.h"

namespace trainbench {

std::string file_of_module(HANDLE process, HMODULE module) {
  std::wstring path(UNICODE_STRING_MAX_CHARS, 0);
  path.resize(GetModuleFileNameExW(process, module, path.data(), static_cast<DWORD>(path.size())));
  return narrowed(path);
}

std::vector<std::string> files_loaded_by(HANDLE process) {
  std::vector<HMODULE> modules(4096);
  DWORD bytes = 0;
  EnumProcessModules(process, modules.data(), static_cast<DWORD>(modules.size() * sizeof(HMODULE)),
                     &bytes);
  modules.resize(std::min(modules.size(), bytes / sizeof(HMODULE)));
  std::vector<std::string> files;
  for (HMODULE module : modules) files.push_back(file_of_module(process, module));
  return files;
}

SharedLibrary::SharedLibrary(const std::string& name, Loading loading) {
  const std::filesystem::path file = std::filesystem::path(name).make_preferred();
  // With the flag, what the library needs is looked for beside it.
  const DWORD search = file.is_absolute() ? LOAD_WITH_ALTERED_SEARCH_PATH : 0;
  handle_ = loading == Loading::only_if_loaded ? GetModuleHandleW(file.c_str())
                                               : LoadLibraryExW(file.c_str(), nullptr, search);
  if (handle_ == nullptr) error_ = name + ": " + last_error_text();
}

std::string SharedLibrary::path() const {
  return file_of_module(GetCurrentProcess(), static_cast<HMODULE>(handle_));
}

void* SharedLibrary::address_of(const std::string& name) const {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), name.c_str()));
}

std::vector<std::string> loaded_libraries() { return files_loaded_by(GetCurrentProcess()); }

std::string library_holding(const void* address) {
  // The address of another DLL's function may be that of our own stub: jmp [rip + offset].
  const auto* code = static_cast<const unsigned char*>(address);
  if (code != nullptr && code[0] == 0xff && code[1] == 0x25) {
    std::int32_t offset = 0;
    std::memcpy(&offset, code + 2, sizeof offset);
    std::memcpy(static_cast<void*>(&address), code + 2 + sizeof offset + offset, sizeof address);
  }
  HMODULE module = nullptr;
  GetModuleHandleExW(
      GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
      static_cast<const wchar_t*>(address), &module);
  return module != nullptr && address != nullptr ? file_of_module(GetCurrentProcess(), module) : "";
}

}  // namespace trainbench
