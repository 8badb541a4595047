#include "bench/doctor/live/examination.h"

#include <algorithm>

#include "bench/backends/environment.h"
#include "bench/backends/preflight.h"
#include "bench/doctor/facts/plain_text.h"
#include "bench/doctor/live/backend_facts.h"
#include "bench/doctor/live/host_facts.h"
#include "bench/doctor/live/probes.h"
#include "bench/doctor/live/windows_facts.h"
#include "bench/doctor/rules/rules.h"
#include "bench/doctor/tables/look_up.h"
#include "bench/protocol/files.h"
#include "system/platform.h"

namespace trainbench::doctor {
namespace {

// A driver on a node of many GPUs can take several seconds to start.
constexpr double usual_probe_seconds = 15;
// A framework's first import reads gigabytes, often over a network.
constexpr double usual_import_seconds = 120;

std::string framework_of(const SelectedBackend& backend) {
  return backend.entry.name.substr(0, backend.entry.name.find('-'));
}

void import_all(const Prober& prober, Python& python) {
  for (Names modules :
       {Names{"torch", "torchvision", "torchaudio"}, Names{"tensorflow"}, Names{"jax"}}) {
    if (!framework_in(python, modules.front())) continue;
    std::erase_if(modules, [&](const std::string& name) { return !framework_in(python, name); });
    prober.import_framework(python, modules);
  }
}

// A worker that started has imported its framework already, and its files say what loaded.
void import_as_needed(const Prober& prober, Python& python, const SelectedBackend& backend) {
  for (Framework& framework : python.frameworks) {
    if (framework.name != framework_of(backend) || framework.imported) continue;
    if (backend.status != Status::ok || needs_gpu(backend)) {
      prober.import_framework(python, {framework_of(backend)});
    } else {
      framework.files = backend.record.loaded_files;
      std::erase_if(*framework.files, [](const std::string& file) { return !library_of(file); });
    }
  }
}

// The facts of one machine, in steps that a run and the doctor take as far as each needs.
class Examination {
 public:
  Examination(std::vector<SelectedBackend>& backends, const Cpu& cpu, const Settings& settings)
      : facts(host_facts(cpu, current_environment())),
        backends_(backends),
        cpu_(cpu),
        settings_(settings) {
    facts.requested = request_of(backends);
    facts.threads = settings.most_threads();
    // There is nothing to warn of in a variable that every back end is to run without.
    std::erase_if(facts.env, [&](const auto& variable) {
      return std::ranges::all_of(backends, [&](const SelectedBackend& backend) {
        return backend.unset.contains(variable.first);
      });
    });
    for (const SelectedBackend& backend : backends) {
      if (!on_gpu_ && needs_gpu(backend)) on_gpu_ = &backend;
      // A framework brings libraries of its own, so the machine's concern only our own back ends.
      if (!native_ && backend.entry.name.starts_with("cuda")) native_ = &backend;
    }
    if (!on_gpu_) return;
    const Prober prober = prober_for(*on_gpu_);
    const auto visible = prober.environment.find("CUDA_VISIBLE_DEVICES");
    if (visible != prober.environment.end())
      facts.env[visible->first] = plain_text(visible->second);
    prober.driver();
  }

  void start_workers(bool on_gpu_too) {
    for (SelectedBackend& backend : backends_) {
      if (on_gpu_too || !needs_gpu(backend)) {
        try_starting(backend, cpu_, settings_);
      } else {
        backend.status = Status::skipped;
        backend.reason = "the driver probe failed";
      }
      Build& build = facts.backends.emplace_back(build_facts(backend));
      Names files = backend.record.loaded_files;
      // A worker that did not start cannot say what it loads, or fails to.
      if (files.empty() && !backend.entry.is_python() &&
          why_unavailable(backend.entry, cpu_).empty()) {
        files = prober_for(backend).linked_files(backend.entry.worker, build);
      }
      if (&backend == native_ && build.cudnn)
        files.push_back(nvidia_library("cudnn", build.cudnn->part(0)));
      if (&backend == native_) linked_ = files;
    }
  }

  bool runs_native_cuda() const {
    return native_ && !native_->entry.worker.empty() && facts.driver.error == 0;
  }

  // Only the module that ranks load links MPI.
  void find_mpi() {
    const auto built = std::ranges::find_if(
        backends_, [](const SelectedBackend& backend) { return why_not_spread(backend).empty(); });
    if (built == backends_.end()) return;
    with_mpi_ = &*built;
    Build unused;
    const auto module =
        built->entry.worker.parent_path() / (protocol::mpi_module + platform.module_suffix);
    for (const std::string& file : prober_for(*built).linked_files(module, unused)) {
      if (contains(file, "/libmpi") || file.ends_with("msmpi.dll")) linked_.push_back(file);
    }
  }

  void probe_libraries() {
    if (!native_ && linked_.empty()) return;
    Prober prober = prober_for(native_ ? *native_ : backends_.front());
    // The worker finds cuDNN through its run path, which the loader tries after this variable.
    const std::string folder = native_ ? native_->entry.members.value("cudnn_folder", "") : "";
    std::string& path = prober.environment[platform.library_path_variable];
    if (!path.empty() && !folder.empty()) path += platform.path_separator;
    path += folder;
    prober.libraries(linked_);
  }

  void probe_tools() {
    if (with_mpi_) prober_for(*with_mpi_).mpi_launcher(mpi_of(*with_mpi_).mpiexec);
    if (!native_) return;
    prober_for(*native_).toolkit(native_->entry.members.value("nvcc", ""),
                                 host_compiler_of(*native_));
  }

  // Back ends that differ in their variables may load different files, even in one environment.
  void probe_backends_pythons(bool import_everything) {
    std::map<std::pair<std::string, Environment>, std::vector<const SelectedBackend*>> sharing;
    for (const SelectedBackend& backend : backends_) {
      if (backend.entry.is_python() && backend.entry.unavailable.empty()) {
        sharing[{backend.program.front(), backend.variables}].push_back(&backend);
      }
    }
    for (const auto& [place, users] : sharing) {
      const Prober prober = python_prober(worker_environment(*users.front(), 1, cpu_));
      auto python = prober.python(place.first);
      if (!python) continue;
      if (import_everything) import_all(prober, *python);
      for (const SelectedBackend* backend : users) {
        python->backends.push_back(backend->label);
        import_as_needed(prober, *python, *backend);
      }
      facts.pythons.push_back(*python);
    }
  }

  void probe_python(const PythonChoice& choice) {
    bool examined = false;
    for (Python& python : facts.pythons) {
      if (python.path != choice.interpreter) continue;
      python.named = choice.named;
      examined = true;
    }
    if (examined) return;
    const Prober prober = python_prober(current_environment());
    auto python = prober.python(choice.interpreter);
    // An environment that gives no answer is still the one that was asked about.
    if (!python) python = Python{.path = choice.interpreter};
    python->named = choice.named;
    import_all(prober, *python);
    facts.pythons.push_back(*python);
  }

  MachineFacts facts;

 private:
  Prober python_prober(const Environment& environment) {
    return {facts, environment, settings_.timeout_seconds.value_or(usual_import_seconds)};
  }

  Prober prober_for(const SelectedBackend& backend) {
    Environment environment = worker_environment(backend, 1, cpu_);
    environment["LC_ALL"] = "C";  // what the tools print is read in English
    return {facts, environment, settings_.timeout_seconds.value_or(usual_probe_seconds)};
  }

  std::vector<SelectedBackend>& backends_;
  const Cpu& cpu_;
  const Settings& settings_;
  const SelectedBackend* on_gpu_ = nullptr;
  const SelectedBackend* native_ = nullptr;
  const SelectedBackend* with_mpi_ = nullptr;
  Names linked_;
};

}  // namespace

MachineFacts examine(std::vector<SelectedBackend>& backends, const Cpu& cpu,
                     const Settings& settings, const std::optional<PythonChoice>& python) {
  Examination examination(backends, cpu, settings);
  MachineFacts& facts = examination.facts;
  // A driver that hung the probe would hang each worker in turn.
  examination.start_workers(/*on_gpu_too=*/facts.failed_probes.empty());
  examination.find_mpi();
  examination.probe_libraries();
  examination.probe_tools();
  examination.probe_backends_pythons(/*import_everything=*/true);
  if (python) examination.probe_python(*python);
  if (facts.os == "wsl") add_windows_side("/mnt/c", facts);
  if (facts.os == "windows") add_windows_facts(current_environment(), facts);
  prove(backends, cpu, settings, facts.backends);
  return facts;
}

std::vector<Finding> check_before_run(std::vector<SelectedBackend>& backends, const Cpu& cpu,
                                      const Settings& settings) {
  Examination examination(backends, cpu, settings);
  examination.start_workers(/*on_gpu_too=*/true);
  if (examination.runs_native_cuda()) examination.probe_libraries();
  examination.probe_backends_pythons(/*import_everything=*/false);
  std::vector<Finding> findings = diagnose(examination.facts);
  // The rows of a run say these already.
  std::erase_if(findings,
                [](const Finding& finding) { return finding.id.starts_with("backend-"); });
  return findings;
}

}  // namespace trainbench::doctor
