#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "bench/doctor/rules/rules.h"
#include "bench/doctor/tables/tables.h"
#include "bench/launch/variables.h"
#include "workloads/text.h"

namespace trainbench::doctor {
namespace {

// Each of these implies those before it, so a typed list need not be complete.
constexpr std::array<std::string_view, 9> ladder{"sse",    "sse2", "sse3", "ssse3",  "sse4_1",
                                                 "sse4_2", "avx",  "avx2", "avx512f"};

int rung(std::string_view feature) {
  const auto found = std::ranges::find(ladder, feature);
  return found == ladder.end() ? -1 : static_cast<int>(found - ladder.begin());
}

int highest_rung(const Names& features) {
  int highest = -1;
  for (const std::string& feature : features) highest = std::max(highest, rung(feature));
  return highest;
}

Names lacking(const Names& cpu, const Names& needed) {
  Names lacked;
  for (const std::string& feature : needed) {
    const bool implied = rung(feature) >= 0 && rung(feature) <= highest_rung(cpu);
    if (!implied && std::ranges::count(cpu, feature) == 0) lacked.push_back(feature);
  }
  return lacked;
}

std::string best_eigen_build(const Names& cpu) {
  if (lacking(cpu, {"avx512f"}).empty()) return "eigen-avx512";
  return lacking(cpu, {"avx2", "fma"}).empty() ? "eigen-avx2" : "eigen-generic";
}

// A build that runs on this CPU and uses at least this rung.
bool runs_at(const Build& build, const Names& cpu, int lowest_rung) {
  if (!build.cpu_features || build.gpu.value_or(false)) return false;
  return lacking(cpu, *build.cpu_features).empty() &&
         (build.dispatches.value_or(false) || highest_rung(*build.cpu_features) >= lowest_rung);
}

void judge_isa(Diagnosis& diagnosis, const Build& build) {
  const MachineFacts& facts = diagnosis.facts;
  if (!facts.cpu.features || !build.cpu_features) return;
  const Names& cpu = *facts.cpu.features;
  const Names backends = names_of(build);
  const Request request = request_for(facts, backends);
  const auto another_runs_at = [&](int lowest_rung) {
    return std::ranges::any_of(
        facts.backends, [&](const Build& other) { return runs_at(other, cpu, lowest_rung); });
  };
  if (const Names lacked = lacking(cpu, *build.cpu_features); !lacked.empty()) {
    const bool spare = request == Request::group && another_runs_at(-1);
    diagnosis.raise(
        {"cpu-lacks-isa",
         spare ? Severity::note : stopping(facts, backends),
         fmt::format("The build needs {}, which this CPU lacks.", fmt::join(lacked, ", ")),
         {{"best_build", best_eigen_build(cpu)}},
         backends});
    return;
  }
  // AVX-512 is not always faster than AVX2, so leaving it unused is no fault.
  const int offered = std::min(highest_rung(cpu), rung("avx2"));
  if (offered < rung("avx") || build.gpu.value_or(false) || runs_at(build, cpu, offered)) return;
  const bool compared =
      another_runs_at(offered) || (request == Request::group && facts.backends.empty());
  Values values;
  const std::string best = best_eigen_build(cpu);
  if (best != "eigen-generic") values["best_build"] = best;
  diagnosis.raise({"isa-unused", compared ? Severity::note : Severity::warning,
                   fmt::format("The build does not use {}, which this CPU has.", ladder[offered]),
                   values, backends});
}

void judge_threads(Diagnosis& diagnosis) {
  const MachineFacts& facts = diagnosis.facts;
  const auto allowed = allowed_threads(facts.cpu);
  if (!facts.threads || !allowed || *facts.threads <= *allowed) return;
  const std::string limit =
      allowed == facts.cpu.cores
          ? fmt::format("the affinity mask allows {}", *allowed)
          : fmt::format("the cgroup's quota of cores is {:g}", *facts.cpu.quota);
  diagnosis.raise({"threads-over-quota",
                   Severity::warning,
                   fmt::format("{} threads are asked for, and {}.", *facts.threads, limit),
                   {{"threads", std::to_string(*allowed)}},
                   cpu_backends(facts)});
}

void judge_conditions(Diagnosis& diagnosis) {
  const MachineFacts& facts = diagnosis.facts;
  const CpuFacts& cpu = facts.cpu;
  if (cpu.governor && lower_case(*cpu.governor) != "performance") {
    diagnosis.raise({"cpu-governor",
                     Severity::note,
                     fmt::format("The frequency governor is {}.", *cpu.governor),
                     {},
                     cpu_backends(facts)});
  }
  // A note only: the load lags by a minute, so it still holds a build that has ended.
  if (cpu.load && cpu.machine_cores && *cpu.load > 1.0 + static_cast<double>(*cpu.machine_cores)) {
    diagnosis.raise({"machine-busy",
                     Severity::note,
                     fmt::format("The load is {:.1f} on {} cores.", *cpu.load, *cpu.machine_cores),
                     {},
                     cpu_backends(facts)});
  }
  for (const auto& [name, value] : facts.env) {
    const KnownVariable* known = known_variable(name, value);
    if (known == nullptr || known->effect.empty()) continue;
    if (value.empty() || lower_case(value) == known->harmless) continue;
    diagnosis.raise({"environment-changes-results",
                     Severity::warning,
                     fmt::format("{}={} {}.", name, excerpt(value), known->effect),
                     {{"variable", name}}});
  }
}

}  // namespace

std::optional<std::int64_t> allowed_threads(const CpuFacts& cpu) {
  std::optional<std::int64_t> allowed = cpu.cores;
  if (cpu.quota.value_or(0) > 0) {
    const auto whole = std::max<std::int64_t>(1, static_cast<std::int64_t>(*cpu.quota));
    allowed = std::min(allowed.value_or(whole), whole);
  }
  return allowed;
}

void judge_cpu(Diagnosis& diagnosis) {
  for (const Build* build : builds(diagnosis.facts)) judge_isa(diagnosis, *build);
  judge_threads(diagnosis);
  judge_conditions(diagnosis);
}

}  // namespace trainbench::doctor
