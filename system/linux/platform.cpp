#include "system/platform.h"

namespace trainbench {

constinit const Platform platform{.name = "linux",
                                  .library_path_variable = "LD_LIBRARY_PATH",
                                  .has_gnu_openmp = true,
                                  .debugger = "gdb -p"};

std::vector<std::string> library_files(const std::string& stem, const std::string& major) {
  return {"lib" + stem + ".so" + (major.empty() ? "" : '.' + major)};
}

}  // namespace trainbench
