#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

// The program that loads libraries on behalf of `bench doctor`, so that their crashes and hangs are
// its own. It fills in a facts file.
namespace trainbench::doctor {

// Prints all that is known so far as one line. The doctor reads the last line, so what was found
// before a crash is kept.
void publish(const nlohmann::json& facts);

void probe_driver(nlohmann::json& facts);
// `linked` are the files that the workers load. NVIDIA's others are left to the loader's search.
void probe_libraries(nlohmann::json& facts, const std::vector<std::string>& linked);

}  // namespace trainbench::doctor
