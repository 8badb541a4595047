#include <fmt/format.h>

#include <cstdlib>

#include "kernels/blas/context.h"
#include "kernels/blas/search.h"
#include "kernels/cpu/cpu_backend.h"
#include "system/process.h"

namespace trainbench {
namespace {

std::optional<blas::Cblas> loaded_cblas;

}  // namespace

const blas::Cblas& blas::loaded() { return *loaded_cblas; }

std::unique_ptr<Backend> make_backend(const BackendOptions& options) {
  const std::string name = options.variant.empty() ? "blas" : options.variant;
  const char* place = std::getenv("TRAINBENCH_BLAS");
  // Accelerate reads it when it loads.
  set_default_variable("VECLIB_MAXIMUM_THREADS", std::to_string(options.threads).c_str());
  const SharedLibrary library = blas::load_library(name, place != nullptr ? place : "");
  const blas::Vendor& vendor = loaded_cblas.emplace(library).vendor();
  if (name != "blas" && name != vendor.backend) {
    throw Unsupported(
        fmt::format("{0} is not {1}: use {2}@{0}", library.path(), name, vendor.backend));
  }
  if (options.threads > 1 && !vendor.takes_concurrent_calls) {
    throw Unsupported(fmt::format(
        "this {} is built without threads, and may be wrong when several call it: use --threads 1",
        vendor.name));
  }
  return std::make_unique<CpuBackend<blas::Context>>(options);
}

}  // namespace trainbench
