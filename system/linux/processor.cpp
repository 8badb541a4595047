#include <cpu_features_macros.h>
#include <fmt/format.h>

#include <algorithm>

#include "system/cpu.h"

#if defined(CPU_FEATURES_ARCH_X86)
#include <cpuinfo_x86.h>
#elif defined(CPU_FEATURES_ARCH_AARCH64)
#include <asm/hwcap.h>
#include <sys/auxv.h>

#include <fstream>
#endif

namespace trainbench {
namespace {

#ifdef CPU_FEATURES_ARCH_X86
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
#endif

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
  // Not by cpu_features: Debian's prints to stdout on a core with no second word of capabilities.
  std::uint64_t id = 0;
  std::ifstream("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1") >> std::hex >> id;
  cpu.name = fmt::format("Arm (implementer {:#x}, part {:#x})", id >> 24 & 0xff, id >> 4 & 0xfff);
  const auto add = [&](const char* name, unsigned long word, unsigned long bit) {
    if ((getauxval(word) & bit) != 0) cpu.features.emplace_back(name);
  };
  add("asimd", AT_HWCAP, HWCAP_ASIMD);
  add("asimdhp", AT_HWCAP, HWCAP_ASIMDHP);
  add("asimddp", AT_HWCAP, HWCAP_ASIMDDP);
  add("sve", AT_HWCAP, HWCAP_SVE);
  // By number, since older headers lack the names.
  add("sve2", AT_HWCAP2, 1 << 1);
  add("i8mm", AT_HWCAP2, 1 << 13);
  add("bf16", AT_HWCAP2, 1 << 14);
#else
  cpu.name = "unknown CPU";
#endif
}

}  // namespace trainbench
