#pragma once

// What driver and worker agree on; docs/architecture.md describes the messages.

namespace trainbench::protocol {

inline constexpr int version = 1;

// In a worker's folder: FIFOs that carry one JSON object a line.
inline constexpr const char* requests = "requests";
inline constexpr const char* replies = "replies";

// In a job's folder.
inline constexpr const char* job = "job.json";
inline constexpr const char* inputs = "inputs.safetensors";
inline constexpr const char* outputs = "outputs.safetensors";

}  // namespace trainbench::protocol
