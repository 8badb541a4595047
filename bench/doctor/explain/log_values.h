#pragma once

#include <cstddef>
#include <string>

#include "bench/doctor/explain/log.h"

namespace trainbench::doctor {

struct Match {
  std::string id;
  std::size_t position = 0;
  Values values;  // for the details and the fix
};

// Adds the versions and folders that the log gives for this cause, and what the tables make of
// them. Where two causes share a message, it also settles which it is.
void add_log_values(const Log& log, Match& match);

}  // namespace trainbench::doctor
