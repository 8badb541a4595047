#pragma once

#include <string>
#include <vector>

namespace trainbench {

using TextRows = std::vector<std::vector<std::string>>;

// Indented lines, the first column flush left and the others flush right. Empty columns vanish.
std::string aligned(const TextRows& rows);

}  // namespace trainbench
