#pragma once

#include <filesystem>
#include <string>

#include "bench/measure/contender.h"
#include "bench/measure/settings.h"

namespace trainbench {

// Why the contender can never run on several ranks; empty if it may.
std::string why_not_spread(const Contender& contender);

// The mpiexec of the MPI that the contender was built with.
std::string own_launcher(const Contender& contender);

// What starts an agent for each rank. It may write a host file into `folder`.
Command launcher_command(const Contender& contender, const Launch& launch, int ranks,
                         const std::filesystem::path& folder);

}  // namespace trainbench
