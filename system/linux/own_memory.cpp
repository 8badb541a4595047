#include "system/own_memory.h"

#include <malloc.h>
#include <sys/mman.h>

#include <fstream>
#include <string>

namespace trainbench {

bool restart_memory_peak() {
  malloc_trim(0);
  std::ofstream control("/proc/self/clear_refs");
  return static_cast<bool>(control << '5' << std::flush);
}

std::int64_t memory_peak_bytes() {
  std::ifstream status("/proc/self/status");
  std::int64_t kibibytes = 0;
  for (std::string label; status >> label;) {
    const int sign = label == "VmHWM:" ? 1 : (label == "RssFile:" || label == "RssShmem:" ? -1 : 0);
    if (std::int64_t figure = 0; sign != 0 && status >> figure) kibibytes += sign * figure;
  }
  return 1024 * kibibytes;
}

void prefer_huge_pages(void* memory, std::size_t bytes) {
  madvise(memory, bytes / huge_page_bytes * huge_page_bytes, MADV_HUGEPAGE);
}

}  // namespace trainbench
