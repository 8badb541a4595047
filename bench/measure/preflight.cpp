#include "bench/measure/preflight.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/crc.hpp>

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

std::string checksum_of(const std::filesystem::path& file) {
  const std::string bytes = read_text(file);
  boost::crc_32_type crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return fmt::format("{:08x}", crc.checksum());
}

void record_greeting(const Worker& worker, BackendRecord& record) {
  try {
    for (const Json& library : worker.greeting().value("libraries", Json::array())) {
      record.libraries.push_back(
          {library.value("name", ""), library.value("version", ""), library.value("path", "")});
    }
    record.details = worker.greeting().value("details", Json::object());
  } catch (const Json::exception& error) {
    throw RowError(Status::failed,
                   fmt::format("the worker's greeting is malformed: {}", error.what()));
  }
  record.loaded_files = worker.process().loaded_files();
  record.startup_seconds = worker.startup_seconds();
}

}  // namespace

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
  try {
    // Before the launch, since a check inside an AVX-512 program can itself fault.
    const std::string unavailable = why_unavailable(contender.entry, cpu);
    if (!unavailable.empty()) throw RowError(Status::skipped, unavailable);
    contender.record.worker_checksum = checksum_of(contender.entry.worker);
    const TemporaryFolder folder;
    record_greeting(
        Worker(contender, settings.threads.at(0), cpu, settings, folder.path() / "worker"),
        contender.record);
  } catch (const RowError& error) {
    contender.status = error.status;
    contender.reason = contender.record.unavailable = error.what();
  }
}

}  // namespace trainbench
