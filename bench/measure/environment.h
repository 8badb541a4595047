#pragma once

#include "bench/measure/contender.h"
#include "bench/measure/settings.h"

namespace trainbench {

// The variables that a contender's worker is given, beyond those that it inherits.
Environment worker_variables(const Contender& contender, Formation formation, const Cpu& cpu);
Environment inherited_environment();
// Both together.
Environment worker_environment(const Contender& contender, int threads, const Cpu& cpu);

}  // namespace trainbench
