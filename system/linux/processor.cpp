#include <cpu_features_macros.h>
#include <fmt/format.h>

#include <algorithm>

#include "system/cpu.h"

#if defined(CPU_FEATURES_ARCH_X86)
#include <cpuinfo_x86.h>
#elif defined(CPU_FEATURES_ARCH_AARCH64)
#include <cpuinfo_aarch64.h>
#endif

namespace trainbench {
namespace {

template <class Features, class Feature>
std::vector<std::string> feature_names(const Features& features, Feature end,
                                       int (*has)(const Features*, Feature),
                                       const char* (*name)(Feature)) {
  std::vector<std::string> names;
  for (int index = 0; index < end; ++index) {
    const auto feature = static_cast<Feature>(index);
    if (has(&features, feature) != 0) names.emplace_back(name(feature));
  }
  return names;
}

}  // namespace

void identify_processor(Cpu& cpu) {
#if defined(CPU_FEATURES_ARCH_X86)
  using namespace cpu_features;
  const X86Info info = GetX86Info();
  cpu.name = info.brand_string;
  cpu.name.erase(cpu.name.find_last_not_of(' ') + 1);
  cpu.features =
      feature_names(info.features, X86_LAST_, GetX86FeaturesEnumValue, GetX86FeaturesEnumName);
  // Compilers and /proc/cpuinfo say "fma".
  std::ranges::replace(cpu.features, std::string("fma3"), std::string("fma"));
#elif defined(CPU_FEATURES_ARCH_AARCH64)
  using namespace cpu_features;
  const Aarch64Info info = GetAarch64Info();
  cpu.name = fmt::format("Arm (implementer {:#x}, part {:#x})", info.implementer, info.part);
  cpu.features = feature_names(info.features, AARCH64_LAST_, GetAarch64FeaturesEnumValue,
                               GetAarch64FeaturesEnumName);
#else
  cpu.name = "unknown CPU";
#endif
}

}  // namespace trainbench
