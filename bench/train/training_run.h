#pragma once

#include <filesystem>
#include <vector>

#include "bench/measure/contender.h"
#include "bench/measure/settings.h"
#include "bench/train/course.h"

namespace trainbench {

// Trains contenders that have been through preflight, and adds the rows to `run`: for each thread
// count and seed, one a contender. On Interrupted, `run` has what was finished.
void train(const Course& course, const std::vector<Contender>& contenders, const Cpu& cpu,
           const Settings& settings, const std::filesystem::path& run_folder, Run& run);

}  // namespace trainbench
