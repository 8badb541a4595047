#pragma once

#include <optional>
#include <string>

namespace trainbench {

struct Host {
  std::string name;
  std::string os;  // "Debian GNU/Linux 12 (bookworm)"
  std::string kernel;
  std::string architecture;
};

Host this_host();
// Empty for a user that the system has no name for.
std::string user_name();
// HOME or, without it, the user's entry in the system's list.
std::optional<std::string> home_folder();
// The path with a leading ~ resolved, which a shell leaves alone in torch@~/env.
std::string with_home_folder(std::string path);

}  // namespace trainbench
