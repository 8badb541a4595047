// For Windows and macOS, which do not let a process start its peak again.
#include "system/own_memory.h"

namespace trainbench {

bool restart_memory_peak() { return false; }

std::int64_t memory_peak_bytes() { return 0; }

// Large pages take a privilege there, or a special allocation.
void prefer_huge_pages(void* /*memory*/, std::size_t /*bytes*/) {}

}  // namespace trainbench
