#pragma once

#include <string>
#include <system_error>

namespace trainbench {

// With the code that errno has for the same cause.
std::system_error libuv_error(int code, const std::string& what);

}  // namespace trainbench
