#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "bench/doctor/rules/diagnosis.h"

namespace trainbench::doctor {

// All the rules; errors first. A pure function, so a saved machine gets the findings of a live one.
std::vector<Finding> diagnose(const MachineFacts& facts);

// The families of rules, in the order in which they run: causes before their symptoms.
void judge_driver(Diagnosis& diagnosis);
void judge_toolkit(Diagnosis& diagnosis);
void judge_gpu_code(Diagnosis& diagnosis);
void judge_libraries(Diagnosis& diagnosis);
void judge_cpu(Diagnosis& diagnosis);
void judge_backends(Diagnosis& diagnosis);

// Limits that the rules apply, and the summary shows as needed.
std::optional<Version> newest_host_compiler(const MachineFacts& facts);
std::optional<std::int64_t> allowed_threads(const CpuFacts& cpu);

// The ids after which the driver's versions say nothing about the real driver.
inline const Names wrong_driver_library{"driver-missing", "driver-stub", "wsl-wrong-driver",
                                        "compat-library-misused", "driver-module-mismatch"};

}  // namespace trainbench::doctor
