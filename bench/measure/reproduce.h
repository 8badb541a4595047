#pragma once

#include <string>
#include <vector>

#include "bench/measure/contender.h"
#include "bench/measure/job.h"

namespace trainbench {

// The words as a line that a shell reads back as the same words.
std::string shell_line(const std::vector<std::string>& words);

// The command that repeats one row: `bench run` if it went wrong while it was being timed.
std::string reproducing_command(const Task& task, const Contender& contender, Formation formation,
                                const Settings& settings, bool timed);

}  // namespace trainbench
