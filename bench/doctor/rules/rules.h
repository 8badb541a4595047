#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bench/doctor/facts/facts.h"
#include "bench/doctor/tables/compatibility.h"
#include "reports/run/finding.h"

namespace trainbench::doctor {

// All the rules; errors first. A pure function, so a saved machine gets the findings of a live one.
std::vector<Finding> diagnose(const MachineFacts& facts);

// What a rule found. Why it matters and how to fix it are in data/findings.json, under the id.
struct Problem {
  std::string id;
  Severity severity = Severity::note;
  std::string found;
  Values values;  // for the fix
  Names backends;
  std::string subject;  // of a framework's problem: subject_of() that framework
};

// The same before it is put into words, of facts that have had their lookups.
std::vector<Problem> problems_of(const MachineFacts& facts);
std::string subject_of(const Python& python, const Framework& framework);

// The facts being judged, and the problems so far: a later rule keeps quiet about the symptoms of
// a cause that an earlier one found.
struct Diagnosis {
  const MachineFacts& facts;
  std::vector<Problem> problems;

  // The same problem in a further back end joins the first.
  void raise(const Problem& problem);
  bool raised(const Names& ids) const;
};

// The families of rules, in the order in which they run: causes before their symptoms.
void judge_driver(Diagnosis& diagnosis);
void judge_toolkit(Diagnosis& diagnosis);
void judge_windows(Diagnosis& diagnosis);
void judge_gpu_code(Diagnosis& diagnosis);
void judge_libraries(Diagnosis& diagnosis);
void judge_cpu(Diagnosis& diagnosis);
void judge_python(Diagnosis& diagnosis);
void judge_backends(Diagnosis& diagnosis);

// The binary and the back ends.
std::vector<const Build*> builds(const MachineFacts& facts);
Names names_of(const Build& build);
Names cpu_backends(const MachineFacts& facts);
Names gpu_backends(const MachineFacts& facts);
std::string describe(const Gpu& gpu);
std::optional<std::string> variable(const MachineFacts& facts, const std::string& name);
// Not where only frameworks are described: they bring a CUDA of their own.
bool uses_toolkit(const MachineFacts& facts);
// The newest CUDA that a build uses; failing that, the toolkit's.
std::optional<Version> wanted_cuda(const MachineFacts& facts);

// How much was asked of these back ends. A group, such as `all`, asks for those that can run here.
enum class Request { none, group, named };
Request request_for(const MachineFacts& facts, const Names& backends);

// The severity of a problem that stops these back ends.
Severity stopping(const MachineFacts& facts, const Names& backends);
// The same for the GPU back ends, which a group does not ask for on a machine without a GPU.
Severity stopping_gpu(const MachineFacts& facts);
bool lacks_gpu(const MachineFacts& facts);
// For what no single-device run of a back end needs.
Severity stopping_other(const MachineFacts& facts);

// Limits that the rules apply, and the summary shows as needed.
std::optional<Version> newest_host_compiler(const MachineFacts& facts);
std::optional<Version> cuda_for_cublas(const MachineFacts& facts);
std::optional<std::int64_t> allowed_threads(const CpuFacts& cpu);

// The ids after which the driver's versions say nothing about the real driver.
inline const Names wrong_driver_library{"driver-missing",         "driver-stub",
                                        "wsl-wrong-driver",       "compat-library-misused",
                                        "driver-module-mismatch", "driver-module-not-loaded"};

}  // namespace trainbench::doctor
