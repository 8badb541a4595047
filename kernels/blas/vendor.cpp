#include "kernels/blas/vendor.h"

#include <fmt/format.h>

#include <array>
#include <cstdint>
#include <cstdlib>

#include "kernels/backend.h"
#include "system/platform.h"
#include "workloads/text.h"

namespace trainbench::blas {
namespace {

template <class Function>
Function* required(const SharedLibrary& library, const char* name) {
  if (auto* function = library.symbol<Function>(name)) return function;
  throw Unsupported(fmt::format("{} has no {}: use a newer version", library.path(), name));
}

Vendor identify_openblas(const SharedLibrary& library) {
  // As in "OpenBLAS 0.3.21 DYNAMIC_ARCH NO_AFFINITY Zen MAX_THREADS=64".
  const std::string configuration = required<char*()>(library, "openblas_get_config")();
  const std::vector<std::string_view> words = split(configuration, ' ');
  const int parallel = required<int()>(library, "openblas_get_parallel")();
  return {.backend = "openblas",
          .name = "OpenBLAS",
          .version = std::string(words.size() > 1 && words[0] == "OpenBLAS" ? words[1] : "unknown"),
          .threading = std::array{"none", "pthreads", "openmp"}.at(parallel),
          .core = required<char*()>(library, "openblas_get_corename")(),
          .configuration = configuration,
          .threads = required<int()>(library, "openblas_get_num_threads")(),
          // Without threads it has no locks either, unless it was built with USE_LOCKING, and it
          // does not tell.
          .takes_concurrent_calls = parallel != 0,
          .set_threads = required<void(int)>(library, "openblas_set_num_threads")};
}

// Before any other call, which would settle both layers.
std::string choose_mkl_layers(const SharedLibrary& library) {
  constexpr int lp64 = 0;
  constexpr int gnu_openmp = 3;
  if (auto* set = library.symbol<int(int)>("MKL_Set_Interface_Layer")) set(lp64);
  auto* set_threading = library.symbol<int(int)>("MKL_Set_Threading_Layer");
  if (set_threading == nullptr) return "unknown";  // it was chosen when this file was linked
  const char* variable = std::getenv("MKL_THREADING_LAYER");
  const std::string layer = lower_case(variable != nullptr ? variable : "");
  // Our own runtime: with a second one, the idle threads of each would spin beside the other's.
  if (layer.empty() && platform.has_gnu_openmp) set_threading(gnu_openmp);
  if (layer.empty() || layer == "gnu" || layer == "intel") return "openmp";
  if (layer == "sequential") return "none";
  throw Unsupported(fmt::format(
      "--threads cannot limit MKL_THREADING_LAYER={}: use GNU, INTEL or SEQUENTIAL", variable));
}

Vendor identify_mkl(const SharedLibrary& library) {
  const std::string threading = choose_mkl_layers(library);
  // MKLVersion of mkl_types.h. Since 2025 the gap after `update` holds a patch number.
  struct Version {
    int year, minor, update, patch;
    const char *status, *build, *processor, *platform;
  } version{};
  required<void(Version*)>(library, "MKL_Get_Version")(&version);
  return {.backend = "mkl",
          .name = "MKL",
          .version = fmt::format("{}.{}", version.year, version.update),
          .threading = threading,
          .core = version.processor,
          .threads = required<int()>(library, "MKL_Get_Max_Threads")(),
          .set_threads = required<void(int)>(library, "MKL_Set_Num_Threads")};
}

std::string blis_threading(const SharedLibrary& library) {
  // From 1.0 on, a build may have several, and chooses one when it starts.
  if (auto* chosen = library.symbol<int()>("bli_thread_get_thread_impl")) {
    const std::string name =
        required<char*(int)>(library, "bli_thread_get_thread_impl_str")(chosen());
    return name == "single" ? "none" : name;
  }
  if (required<int()>(library, "bli_info_get_enable_openmp")() != 0) return "openmp";
  return required<int()>(library, "bli_info_get_enable_pthreads")() != 0 ? "pthreads" : "none";
}

Vendor identify_blis(const SharedLibrary& library) {
  required<void()>(library, "bli_init")();
  const int core = required<int()>(library, "bli_arch_query_id")();
  // Its own integers may have 32 bits or 64. For a small count, these types suit both.
  return {.backend = "blis",
          .name = "BLIS",
          .version = required<char*()>(library, "bli_info_get_version_str")(),
          .threading = blis_threading(library),
          .core = required<char*(int)>(library, "bli_arch_string")(core),
          .threads = std::max(required<int()>(library, "bli_thread_get_num_threads")(), 0),
          .set_threads = required<void(std::int64_t)>(library, "bli_thread_set_num_threads")};
}

// It divides its work through Grand Central Dispatch, and before macOS 15 only a variable limits
// that.
Vendor identify_accelerate(const SharedLibrary& library) {
  Vendor vendor{.name = "Accelerate", .threading = "dispatch"};
  if (auto* set = library.symbol<int(unsigned)>("BLASSetThreading")) {
    vendor.set_threads = [set](int threads) { set(/*single_threaded=*/threads == 1 ? 1 : 0); };
  }
  return vendor;
}

}  // namespace

Vendor identify(const SharedLibrary& library) {
  if (library.symbol("MKL_Get_Version") != nullptr) return identify_mkl(library);
  if (library.symbol("openblas_get_config") != nullptr) return identify_openblas(library);
  if (library.symbol("bli_info_get_version_str") != nullptr) return identify_blis(library);
  if (library.symbol("appleblas_sgeadd") != nullptr) return identify_accelerate(library);
  return {};
}

}  // namespace trainbench::blas
