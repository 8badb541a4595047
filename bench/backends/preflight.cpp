#include "bench/backends/preflight.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <set>

#include "bench/backends/environment.h"
#include "bench/backends/worker.h"
#include "system/files.h"
#include "system/host.h"
#include "system/limits.h"

namespace trainbench {
namespace {

// Ranks load more than a lone worker does, so their libraries are added to its.
void record_start(const Worker& worker, BackendRecord& record) {
  for (const auto& [name, version, path] : worker.start_reply().libraries) {
    if (std::ranges::count(record.libraries, name, &LibraryRecord::name) > 0) continue;
    record.libraries.push_back({name, version, path});
  }
  if (record.startup_seconds) return;
  record.details = worker.start_reply().details;
  record.loaded_files = worker.connection().loaded_files();
  record.startup_seconds = worker.startup_seconds();
}

Availability try_parallelism(SelectedBackend& backend, Parallelism parallelism, const Cpu& cpu,
                             const Settings& settings) {
  const std::string not_spread = parallelism.ranks > 1 ? why_not_spread(backend) : "";
  if (!not_spread.empty()) return {Status::skipped, not_spread};
  try {
    const TemporaryFolder folder;
    const Worker worker(backend, parallelism, cpu, settings, folder.path() / "worker");
    record_start(worker, backend.record);
    for (const ProcessPlace& place : worker.connection().places()) {
      record_launcher_variables(place.launcher_variables, backend);
    }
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
          .memory_bytes = static_cast<std::int64_t>(std::min(this_memory().total_bytes, 0x1p62)),
          .slow_cores = cpu.slow_cores > 0 ? std::optional(cpu.slow_cores) : std::nullopt};
}

std::string why_unavailable(const ManifestEntry& entry, const Cpu& cpu) {
  if (!entry.unavailable.empty()) return entry.unavailable;
  const std::vector<std::string> missing = cpu.lacks(entry.cpu_features);
  if (!missing.empty()) return fmt::format("this CPU lacks {}", fmt::join(missing, ", "));
  return exists(entry.worker) ? "" : fmt::format("{} is missing", entry.worker.string());
}

void try_starting(SelectedBackend& backend, const Cpu& cpu, const Settings& settings) {
  backend.record = {.name = backend.label,
                    .worker = backend.entry.worker.string(),
                    .compiler = backend.entry.members.value("compiler", ""),
                    .flags = backend.entry.members.value("flags", "")};
  record_variables(backend, cpu, settings);
  // Before the launch, since a check inside an AVX-512 program can itself fault.
  Availability alone{Status::skipped, why_unavailable(backend.entry, cpu)};
  if (alone.reason.empty()) {
    backend.record.worker_checksum = checksum_of(backend.entry.worker);
    alone = try_parallelism(backend, {settings.parallelisms().at(0).threads, 1}, cpu, settings);
  }
  backend.status = alone.status;
  backend.reason = backend.record.unavailable = alone.reason;
  std::set<int> tried;
  for (const Parallelism parallelism : settings.spread) {
    if (alone.status != Status::ok || !tried.insert(parallelism.ranks).second) continue;
    const Availability spread = try_parallelism(backend, parallelism, cpu, settings);
    if (spread.status != Status::ok) backend.unfit_ranks[parallelism.ranks] = spread;
  }
}

}  // namespace trainbench
