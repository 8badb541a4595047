#pragma once

#include <functional>
#include <string>

#include "system/shared_library.h"

namespace trainbench::blas {

// What a library tells and offers beyond CBLAS. Of an unknown one, these defaults.
struct Vendor {
  std::string backend = "blas";  // the one that is named after it
  std::string name = "CBLAS";
  std::string version = "unknown";
  std::string threading = "unknown";  // or none, openmp, pthreads, dispatch
  std::string core = "unknown";       // whose kernels it has chosen
  std::string configuration;
  int threads = 0;  // as its variables say; 0 if they do not
  bool takes_concurrent_calls = true;
  // It may hold for the calling thread alone.
  std::function<void(int)> set_threads = [](int /*threads*/) {};
};

// Must be the first call into the library. Throws Unsupported.
Vendor identify(const SharedLibrary& library);

}  // namespace trainbench::blas
