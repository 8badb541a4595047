#pragma once

#include <vector>

#include "bench/doctor/facts.h"
#include "bench/measure/contender.h"
#include "bench/measure/settings.h"

namespace trainbench::doctor {

// Known without starting it, which a broken driver may prevent.
bool needs_gpu(const Contender& contender);

// What the manifest and the started worker say of it.
Build build_facts(const Contender& contender);
Compiler host_compiler_of(const Contender& contender);

// As --backend would say it.
std::string request_of(const std::vector<Contender>& contenders);

// Runs small checked cases, and records each contender's outcome in its build.
void prove(const std::vector<Contender>& contenders, const Cpu& cpu, Settings settings,
           std::vector<Build>& builds);

}  // namespace trainbench::doctor
