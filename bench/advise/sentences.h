#pragma once

#include "reports/run/advice.h"

namespace trainbench {

// A larger batch is recommended only if it is faster by this share, since it may learn less.
inline constexpr double worthwhile_gain = 0.05;

// Fills the sentences and the answers of an advice that has everything else.
void put_in_words(Advice& advice, double margin);

}  // namespace trainbench
