#pragma once

#include <string>

namespace trainbench {

std::string version();
// With the versions of the result schema and of the worker protocol.
std::string version_line();

}  // namespace trainbench
