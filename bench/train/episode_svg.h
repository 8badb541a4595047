#pragma once

#include <string>
#include <vector>

#include "workloads/balance_ball/plate.h"

namespace trainbench {

// An SVG that plays the episode in real time, over and over, with no script.
std::string episode_svg(const std::vector<balance_ball::Plate>& episode);

}  // namespace trainbench
