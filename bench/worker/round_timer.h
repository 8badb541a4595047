#pragma once

#include "kernels/backend.h"

namespace trainbench {

// Wall seconds for `runs` runs of the plan and the wait for their end.
double time_round(Plan& plan, Index runs);

}  // namespace trainbench
