// Of x86-64's features, those that decide between builds or kernels. The bits are from Intel's
// Software Developer's Manual, volume 2, under CPUID.

#include <array>
#include <cstring>

#include "system/cpu.h"
#include "system/windows/api.h"

// After windows.h, which declares some of the same.
#include <intrin.h>

namespace trainbench {
namespace {

enum Register { eax, ebx, ecx, edx };

std::array<int, 4> cpuid(unsigned leaf, int subleaf = 0) {
  std::array<int, 4> registers{};
  __cpuid(registers.data(), static_cast<int>(leaf & 0x80000000));
  if (leaf > static_cast<unsigned>(registers[eax])) return {};
  __cpuidex(registers.data(), static_cast<int>(leaf), subleaf);
  return registers;
}

struct Feature {
  const char* name;
  unsigned leaf;
  int subleaf;
  Register place;
  int bit;
  DWORD64 state = 0;  // the registers that the system must save for it
};

constexpr DWORD64 avx_state = 0x6;
constexpr DWORD64 avx512_state = 0xe6;
constexpr DWORD64 amx_state = 0x60000;

constexpr Feature known_features[]{{"sse", 1, 0, edx, 25},
                                   {"sse2", 1, 0, edx, 26},
                                   {"sse3", 1, 0, ecx, 0},
                                   {"ssse3", 1, 0, ecx, 9},
                                   {"sse4_1", 1, 0, ecx, 19},
                                   {"sse4_2", 1, 0, ecx, 20},
                                   {"sse4a", 0x80000001, 0, ecx, 6},
                                   {"bmi2", 7, 0, ebx, 8},
                                   {"avx", 1, 0, ecx, 28, avx_state},
                                   {"f16c", 1, 0, ecx, 29, avx_state},
                                   {"fma", 1, 0, ecx, 12, avx_state},
                                   {"avx2", 7, 0, ebx, 5, avx_state},
                                   {"avx512f", 7, 0, ebx, 16, avx512_state},
                                   {"avx512dq", 7, 0, ebx, 17, avx512_state},
                                   {"avx512cd", 7, 0, ebx, 28, avx512_state},
                                   {"avx512bw", 7, 0, ebx, 30, avx512_state},
                                   {"avx512vl", 7, 0, ebx, 31, avx512_state},
                                   {"avx512vbmi", 7, 0, ecx, 1, avx512_state},
                                   {"avx512vnni", 7, 0, ecx, 11, avx512_state},
                                   {"avx512_bf16", 7, 1, eax, 5, avx512_state},
                                   {"avx512_fp16", 7, 0, edx, 23, avx512_state},
                                   {"amx_bf16", 7, 0, edx, 22, amx_state},
                                   {"amx_tile", 7, 0, edx, 24, amx_state}};

DWORD64 saved_registers() {
  constexpr int has_xgetbv = 1 << 27;
  return (cpuid(1)[ecx] & has_xgetbv) != 0 ? _xgetbv(0) : 0;
}

}  // namespace

void identify_processor(Cpu& cpu) {
  std::array<char, 49> brand{};
  for (unsigned part = 0; part < 3; ++part) {
    std::memcpy(&brand[std::size_t{16} * part], cpuid(0x80000002 + part).data(), 16);
  }
  cpu.name = brand.data();
  cpu.name.erase(cpu.name.find_last_not_of(' ') + 1);
  for (const auto& [name, leaf, subleaf, place, bit, state] : known_features) {
    if ((cpuid(leaf, subleaf)[place] >> bit & 1) != 0 && (saved_registers() & state) == state) {
      cpu.features.emplace_back(name);
    }
  }
}

}  // namespace trainbench
