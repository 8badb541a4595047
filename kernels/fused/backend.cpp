#include <fmt/format.h>
#include <hwy/highway.h>
#include <hwy/targets.h>

#include "kernels/cpu/cpu_backend.h"
#include "kernels/fused/dense.h"
#include "kernels/fused/network.h"

namespace trainbench {
namespace {

struct FusedContext {
  int threads = 1;

  static BackendFacts facts() {
    return {{{"Highway", fmt::format("{}.{}.{}", HWY_MAJOR, HWY_MINOR, HWY_PATCH),
              library_path(reinterpret_cast<const void*>(&hwy::SupportedTargets))}},
            {{"isa", fused::dense_kernels().isa}}};
  }
  static NetworkKind networks() { return fused::fused_networks(); }
};

// A better target has a lower bit.
void cap_instruction_set(const std::string& cap) {
  if (cap == "avx2") {
    hwy::DisableTargets(HWY_AVX2 - 1);
  } else if (cap == "generic") {
    hwy::DisableTargets(2 * HWY_AVX2 - 1);
  } else if (!cap.empty()) {
    throw Unsupported("TRAINBENCH_VARIANT is '" + cap + "': use avx2 or generic, or leave it out");
  }
}

}  // namespace

std::unique_ptr<Backend> make_backend(const BackendOptions& options) {
  cap_instruction_set(options.variant);
  return std::make_unique<CpuBackend<FusedContext>>(options);
}

}  // namespace trainbench
