#pragma once

// What Linux and macOS each do in their own way for a Process.

#include <memory>

#include "system/process.h"

namespace trainbench {

// In the child, between fork and exec.
void prepare_child(const Command& command, int parent);

// In the parent. While the result lives, the child does not outlive this process.
std::shared_ptr<void> watch_over_child(const Command& command, int child);

}  // namespace trainbench
