#pragma once

#include <vector>

#include "bench/measure/contender.h"
#include "bench/measure/job.h"
#include "bench/measure/schedule.h"

namespace trainbench {

// Runs the tasks on contenders that have been through preflight, and adds the rows to `run`: for
// each task and formation, one a contender. Throws InputError for a named task that cannot be
// run. On Interrupted or std::system_error, `run` has what was finished.
void measure(const std::vector<Task>& tasks, const std::vector<Contender>& contenders,
             const Cpu& cpu, const Settings& settings, Schedule& schedule, Run& run);

}  // namespace trainbench
