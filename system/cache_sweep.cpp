#include "system/cache_sweep.h"

#include <algorithm>
#include <thread>
#include <vector>

namespace trainbench {

void sweep_caches(const Cpu& cpu, int threads) {
  constexpr std::size_t line_bytes = 64;
  // Twice the largest cache, since replacement is not strictly by age.
  static const std::vector<char> filler(std::max<std::size_t>(2 * cpu.cache_bytes, 16 << 20), 1);
  std::vector<std::thread> sweepers;
  for (const int id : cpu.cpus_for(threads)) {
    sweepers.emplace_back([id] {
      pin_this_thread({id});
      const volatile char* bytes = filler.data();
      for (std::size_t at = 0; at < filler.size(); at += line_bytes) static_cast<void>(bytes[at]);
    });
  }
  for (std::thread& sweeper : sweepers) sweeper.join();
}

}  // namespace trainbench
