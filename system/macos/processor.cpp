#include "system/cpu.h"
#include "system/macos/sysctl.h"

namespace trainbench {

void identify_processor(Cpu& cpu) {
  cpu.name = sysctl_text("machdep.cpu.brand_string");
  constexpr std::pair<const char*, const char*> features[]{{"asimd", "neon"},
                                                           {"asimdhp", "arm.FEAT_FP16"},
                                                           {"asimddp", "arm.FEAT_DotProd"},
                                                           {"i8mm", "arm.FEAT_I8MM"},
                                                           {"bf16", "arm.FEAT_BF16"},
                                                           {"sme", "arm.FEAT_SME"},
                                                           {"sse2", "sse2"},
                                                           {"sse3", "sse3"},
                                                           {"ssse3", "supplementalsse3"},
                                                           {"sse4_1", "sse4_1"},
                                                           {"sse4_2", "sse4_2"},
                                                           {"avx", "avx1_0"},
                                                           {"avx2", "avx2_0"},
                                                           {"fma", "fma"},
                                                           {"f16c", "f16c"},
                                                           {"bmi2", "bmi2"},
                                                           {"avx512f", "avx512f"},
                                                           {"avx512cd", "avx512cd"},
                                                           {"avx512dq", "avx512dq"},
                                                           {"avx512bw", "avx512bw"},
                                                           {"avx512vl", "avx512vl"}};
  for (const auto& [name, key] : features) {
    if (sysctl_number((std::string("hw.optional.") + key).c_str()) != 0)
      cpu.features.emplace_back(name);
  }
}

}  // namespace trainbench
