#pragma once

#include <string>

// The files through which the driver, its workers and its agents meet.

namespace trainbench::protocol {

// Beside the workers, if the build has MPI, and with the platform's suffix.
inline const std::string mpi_module = "libtrainbench-mpi";

// In a worker's folder: named pipes that carry one JSON object a line.
inline constexpr const char* requests = "requests";
inline constexpr const char* replies = "replies";
inline constexpr const char* log = "log";
// How many collective calls a rank has entered, as a SharedCounter.
inline constexpr const char* collectives = "collectives";

// In the folder of a worker that is launched: what its agents are to start, and a folder for each.
inline constexpr const char* orders = "orders.json";
inline std::string rank_folder(int rank) { return "rank-" + std::to_string(rank); }
// Begins an agent's complaints in the launcher's log.
inline const std::string agent_prefix = "rank-agent: ";

// In a job's folder.
inline constexpr const char* job = "job.json";
inline constexpr const char* inputs = "inputs.safetensors";
inline constexpr const char* outputs = "outputs.safetensors";

}  // namespace trainbench::protocol
