#include <dlfcn.h>

#include <filesystem>

#include "kernels/backend.h"

namespace trainbench {

std::string library_path(const void* function) {
  Dl_info info{};
  if (dladdr(function, &info) == 0 || info.dli_fname == nullptr) return {};
  return std::filesystem::weakly_canonical(info.dli_fname);
}

}  // namespace trainbench
