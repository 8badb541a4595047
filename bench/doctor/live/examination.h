#pragma once

#include <vector>

#include "bench/doctor/facts.h"
#include "bench/measure/contender.h"
#include "bench/measure/settings.h"
#include "reports/finding.h"

// Both find out whether each contender can run here, and fill in its status and record.
namespace trainbench::doctor {

// All the facts of this machine, with a small checked case on each contender as its proof.
MachineFacts examine(std::vector<Contender>& contenders, const Cpu& cpu, const Settings& settings);

// What would stop or distort a run, from only the facts that these contenders depend on.
std::vector<Finding> check_before_run(std::vector<Contender>& contenders, const Cpu& cpu,
                                      const Settings& settings);

}  // namespace trainbench::doctor
