#include "reports/statistics/differences.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "reports/words.h"

namespace trainbench {
namespace {

using Traits = std::map<std::string, std::string>;

std::vector<Difference> differing(Traits baseline, Traits candidate, const std::string& prefix) {
  for (const auto& [subject, value] : candidate) baseline.try_emplace(subject);
  std::vector<Difference> differences;
  for (const auto& [subject, value] : baseline) {
    if (value != candidate[subject]) {
      differences.push_back({prefix + subject, value, candidate[subject]});
    }
  }
  return differences;
}

// The libraries that a framework or oneDNN may load underneath, and that decide its speed.
bool affects_speed(const std::string& file_name) {
  return std::ranges::any_of(std::array{"libgomp", "libomp", "libiomp", "libtbb", "libmkl_core",
                                        "libopenblas", "libblis", "libjemalloc", "libtcmalloc"},
                             [&](const char* stem) { return file_name.starts_with(stem); });
}

// Of the shell's variables, a run without `variable_sources` holds only these.
bool is_in_every_run(const std::string& variable) {
  return std::ranges::any_of(
      std::array{"OMP_", "GOMP_", "KMP_", "MKL_", "DNNL_", "ONEDNN_", "CUBLAS_", "CUDNN_",
                 "TF_ENABLE", "NVIDIA_TF32", "CUDA_VISIBLE", "CUDA_LAUNCH", "LD_PRELOAD",
                 "LD_LIBRARY_PATH"},
      [&](const char* prefix) { return variable.starts_with(prefix); });
}

// Those that the other side's record would also hold, if that side had them.
Traits variable_traits(const BackendRecord& backend, const BackendRecord& other) {
  Traits traits;
  for (const auto& [name, value] : backend.variables) traits[name] = value.empty() ? "\"\"" : value;
  if (backend.variable_sources) {
    for (const std::string& name : backend.variable_sources->unset) traits[name] = "unset";
    for (const auto& [name, value] : backend.variable_sources->shell) {
      const bool is_comparable =
          other.variable_sources || other.variables.contains(name) || is_in_every_run(name);
      if (!is_comparable) traits.erase(name);
    }
  } else if (other.variable_sources) {
    // Such a run also holds the harness's OpenMP variables, if the shell had the same.
    for (const auto& [name, value] : other.variable_sources->harness) {
      const bool was_given = backend.name.find('+' + name + '=') != std::string::npos;
      if (!was_given && !other.variables.contains(name)) traits.erase(name);
    }
  }
  return traits;
}

Traits backend_traits(const BackendRecord& backend, const BackendRecord& other) {
  Traits traits = variable_traits(backend, other);
  traits.insert({{"compiler", backend.compiler}, {"flags", backend.flags}});
  for (const LibraryRecord& library : backend.libraries) {
    traits[library.name] = library.version;
    traits[library.name + " file"] = library.path;
  }
  for (const auto& [name, value] : backend.details.items()) {
    traits[name == "isa" ? "instruction set" : name] = detail_text(value);
  }
  for (const std::string& file : backend.loaded_files) {
    const std::string name = std::filesystem::path(file).filename().string();
    const bool listed = std::ranges::count(backend.libraries, file, &LibraryRecord::path) > 0;
    if (!listed && affects_speed(name)) traits[name.substr(0, name.find_first_of(".-"))] = file;
  }
  return traits;
}

Traits run_traits(const Run& run) {
  std::set<int> threads;
  for (const Result& row : run.results) threads.insert(row.key.threads);
  const MachineRecord& machine = run.machine;
  return {{"host", machine.host},
          {"CPU", machine.cpu},
          {"cores", std::to_string(machine.cores)},
          {"operating system", machine.os},
          {"Linux kernel", machine.kernel},
          {"threads", fmt::format("{}", fmt::join(threads, ","))},
          {"seed", std::to_string(run.seed)},
          {"trainbench", run.version}};
}

}  // namespace

std::vector<Difference> backend_differences(const BackendRecord& baseline,
                                            const BackendRecord& candidate) {
  std::vector<Difference> differences =
      differing(backend_traits(baseline, candidate), backend_traits(candidate, baseline), "");
  // By content: a copy of a build is the same build.
  if (baseline.worker_checksum != candidate.worker_checksum) {
    const auto text = [](const BackendRecord& side) {
      return fmt::format("{} (CRC-32 {})", side.worker, side.worker_checksum);
    };
    differences.push_back({"worker", text(baseline), text(candidate)});
  }
  return differences;
}

std::vector<Difference> run_differences(const Run& baseline, const Run& candidate) {
  std::vector<Difference> differences = differing(run_traits(baseline), run_traits(candidate), "");
  for (const BackendRecord& before : baseline.backends) {
    const auto after = std::ranges::find(candidate.backends, before.name, &BackendRecord::name);
    if (after == candidate.backends.end() || !(before.unavailable + after->unavailable).empty()) {
      continue;
    }
    for (Difference& difference : backend_differences(before, *after)) {
      difference.subject.insert(0, before.name + ": ");
      differences.push_back(std::move(difference));
    }
  }
  return differences;
}

bool is_same_build(const Run& baseline, const Run& candidate, const std::string& backend) {
  const auto before = std::ranges::find(baseline.backends, backend, &BackendRecord::name);
  const auto after = std::ranges::find(candidate.backends, backend, &BackendRecord::name);
  return before != baseline.backends.end() && after != candidate.backends.end() &&
         baseline.machine.cpu == candidate.machine.cpu &&
         backend_differences(*before, *after).empty();
}

bool kernels_differ(const Result& baseline, const Result& candidate) {
  const auto picks = [](const Result& row) {
    std::set<std::string> kernels = row.other_kernels.value_or(std::set<std::string>());
    kernels.insert(row.kernel);
    return kernels;
  };
  const std::set<std::string> before = picks(baseline);
  return std::ranges::none_of(picks(candidate),
                              [&](const std::string& kernel) { return before.contains(kernel); });
}

void add_kernel_difference(const RowPair& pair, Verdict verdict, bool is_same_build,
                           std::vector<Difference>& differences) {
  const Result& baseline = *pair.baseline;
  const Result& candidate = *pair.candidate;
  const bool changed_speed = verdict == Verdict::faster || verdict == Verdict::slower;
  const bool is_listed = std::ranges::any_of(differences, [&](const Difference& listed) {
    return listed.baseline == baseline.kernel && listed.candidate == candidate.kernel;
  });
  if (!kernels_differ(baseline, candidate) || is_listed || (is_same_build && !changed_speed))
    return;
  differences.push_back(
      {(is_same_build ? "tuner's pick for " : "kernel for ") + baseline.key.case_name,
       baseline.kernel, candidate.kernel});
}

}  // namespace trainbench
