#include "bench/measure/preflight.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <set>

#include "bench/measure/environment.h"
#include "bench/measure/ranks/launcher.h"
#include "bench/measure/worker.h"
#include "bench/system/files.h"
#include "bench/system/host.h"
#include "bench/system/limits.h"

namespace trainbench {
namespace {

// The contender's own variables, and the inherited ones that change what the libraries do.
Environment variables_to_record(const Contender& contender, const Cpu& cpu) {
  constexpr std::array prefixes{"OMP_",       "GOMP_",          "KMP_",         "MKL_",
                                "DNNL_",      "ONEDNN_",        "CUBLAS_",      "CUDNN_",
                                "TF_ENABLE",  "NVIDIA_TF32",    "CUDA_VISIBLE", "CUDA_LAUNCH",
                                "LD_PRELOAD", "LD_LIBRARY_PATH"};
  const Environment inherited = current_environment();
  Environment recorded = contender.variables;
  for (const auto& variable : worker_environment(contender, 1, cpu)) {
    const auto matches = [&](const char* prefix) { return variable.first.starts_with(prefix); };
    if (std::ranges::any_of(prefixes, matches) && std::ranges::count(inherited, variable) > 0) {
      recorded.insert(variable);
    }
  }
  return recorded;
}

// Ranks load more than a lone worker does, so their libraries are added to its.
void record_greeting(const Worker& worker, BackendRecord& record) {
  try {
    for (const Json& library : worker.greeting().value("libraries", Json::array())) {
      const std::string name = library.value("name", "");
      if (std::ranges::count(record.libraries, name, &LibraryRecord::name) > 0) continue;
      record.libraries.push_back({name, library.value("version", ""), library.value("path", "")});
    }
    if (record.startup_seconds) return;
    record.details = worker.greeting().value("details", Json::object());
  } catch (const Json::exception& error) {
    throw RowError(Status::failed,
                   fmt::format("the worker's greeting is malformed: {}", error.what()));
  }
  record.loaded_files = worker.crew().loaded_files();
  record.startup_seconds = worker.startup_seconds();
}

Fitness try_formation(Contender& contender, Formation formation, const Cpu& cpu,
                      const Settings& settings) {
  const std::string not_spread = formation.ranks > 1 ? why_not_spread(contender) : "";
  if (!not_spread.empty()) return {Status::skipped, not_spread};
  try {
    const TemporaryFolder folder;
    record_greeting(Worker(contender, formation, cpu, settings, folder.path() / "worker"),
                    contender.record);
    return {};
  } catch (const RowError& error) {
    return {error.status, error.what()};
  }
}

}  // namespace

std::string checksum_of(const std::filesystem::path& file) {
  const std::string bytes = read_text(file);
  boost::crc_32_type crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return fmt::format("{:08x}", crc.checksum());
}

MachineRecord record_machine(const Cpu& cpu) {
  const Host host = this_host();
  return {.host = host.name,
          .os = host.os,
          .kernel = host.kernel,
          .architecture = host.architecture,
          .cpu = cpu.name,
          .cpu_features = cpu.features,
          .cores = cpu.cores,
          .quota = cpu.quota,
          .memory_bytes = static_cast<std::int64_t>(std::min(this_memory().total_bytes, 0x1p62))};
}

std::string why_unavailable(const ManifestEntry& entry, const Cpu& cpu) {
  if (!entry.unavailable.empty()) return entry.unavailable;
  const std::vector<std::string> missing = cpu.lacks(entry.cpu_features);
  if (!missing.empty()) return fmt::format("this CPU lacks {}", fmt::join(missing, ", "));
  return exists(entry.worker) ? "" : fmt::format("{} is missing", entry.worker.string());
}

void try_starting(Contender& contender, const Cpu& cpu, const Settings& settings) {
  contender.record = {.name = contender.label,
                      .worker = contender.entry.worker,
                      .compiler = contender.entry.members.value("compiler", ""),
                      .flags = contender.entry.members.value("flags", ""),
                      .variables = variables_to_record(contender, cpu)};
  // Before the launch, since a check inside an AVX-512 program can itself fault.
  Fitness alone{Status::skipped, why_unavailable(contender.entry, cpu)};
  if (alone.reason.empty()) {
    contender.record.worker_checksum = checksum_of(contender.entry.worker);
    alone = try_formation(contender, {settings.formations().at(0).threads, 1}, cpu, settings);
  }
  contender.status = alone.status;
  contender.reason = contender.record.unavailable = alone.reason;
  std::set<int> tried;
  for (const Formation formation : settings.spread) {
    if (alone.status != Status::ok || !tried.insert(formation.ranks).second) continue;
    const Fitness spread = try_formation(contender, formation, cpu, settings);
    if (spread.status != Status::ok) contender.unfit_ranks[formation.ranks] = spread;
  }
}

}  // namespace trainbench
