#include "system/platform.h"

namespace trainbench {

constinit const Platform platform{
    .name = "macos",
    .library_path_variable = "DYLD_LIBRARY_PATH",
    .pins_threads = false,
    .system_blas = "/System/Library/Frameworks/Accelerate.framework/Accelerate",
    .debugger = "lldb -p"};

std::vector<std::string> library_files(const std::string& stem, const std::string& major) {
  return {"lib" + stem + (major.empty() ? "" : '.' + major) + ".dylib"};
}

}  // namespace trainbench
