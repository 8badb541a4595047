#pragma once

#include "bench/cli/options.h"
#include "bench/measure/settings.h"

namespace trainbench {

// --threads, --seed, --device and --timeout.
void declare_settings(Options& options, Settings& settings);

}  // namespace trainbench
