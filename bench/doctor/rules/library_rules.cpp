#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "bench/doctor/rules/rules.h"
#include "bench/doctor/tables/tables.h"
#include "workloads/text.h"

namespace trainbench::doctor {
namespace {

void raise_for_gpu(Diagnosis& diagnosis, const std::string& id, const std::string& found,
                   const Values& values = {}) {
  diagnosis.raise(
      {id, stopping_gpu(diagnosis.facts), found, values, gpu_backends(diagnosis.facts)});
}

bool judge_cudnn_parts(Diagnosis& diagnosis) {
  const GpuLibrary& cudnn = diagnosis.facts.cudnn;
  std::optional<Version> expected = cudnn.version;
  Names strangers;
  for (const auto& [name, version] : cudnn.sublibraries) {
    if (!expected) expected = version;
    if (same(version, *expected)) continue;
    const auto file = cudnn.files.find(name);
    const std::string usual = name.starts_with("libcudnn") ? name : "libcudnn_" + name;
    strangers.push_back(
        fmt::format("{} ({})", file == cudnn.files.end() ? usual : file->second, version.text));
  }
  if (!strangers.empty()) {
    const std::string files = fmt::to_string(fmt::join(strangers, ", "));
    raise_for_gpu(diagnosis, "cudnn-mixed",
                  fmt::format("cuDNN {} loads {}.", expected->text, files), {{"files", files}});
  } else if (cudnn.error == 1002) {
    raise_for_gpu(diagnosis, "cudnn-mixed", "cuDNN finds its sub-libraries to differ in version.");
  }
  return diagnosis.raised({"cudnn-mixed"});
}

void judge_cudnn(Diagnosis& diagnosis) {
  const MachineFacts& facts = diagnosis.facts;
  const GpuLibrary& cudnn = facts.cudnn;
  const bool mixed = judge_cudnn_parts(diagnosis);
  for (const Build* build : builds(facts)) {
    if (mixed || !build->cudnn || !cudnn.version) continue;
    if (cudnn.version->part(0) != build->cudnn->part(0) ||
        older(cudnn.version->prefix(2), *build->cudnn)) {
      raise_for_gpu(diagnosis, "cudnn-version-mismatch",
                    fmt::format("cuDNN {} is loaded, and the program was built with {}.",
                                cudnn.version->text, build->cudnn->text),
                    {{"built_cudnn", build->cudnn->text}});
    }
  }
  const auto cuda = wanted_cuda(facts);
  if (cuda && cudnn.cuda && cudnn.cuda->part(0) != cuda->part(0)) {
    raise_for_gpu(diagnosis, "cudnn-wrong-cuda",
                  fmt::format("cuDNN was built for CUDA {}, and the program uses CUDA {}.",
                              cudnn.cuda->text, cuda->text),
                  {{"files", cudnn.library.value_or("the libcudnn files")},
                   {"cuda_major", cuda->prefix(1).text}});
  }
}

void judge_cublas(Diagnosis& diagnosis) {
  const MachineFacts& facts = diagnosis.facts;
  const auto cuda = cuda_for_cublas(facts);
  if (!cuda || !facts.cublas.version || facts.cublas.version->part(0) == cuda->part(0)) return;
  raise_for_gpu(
      diagnosis, "cublas-wrong-cuda",
      fmt::format("cuBLAS is {}, and the program uses CUDA {}.", facts.cublas.version->text,
                  cuda->text),
      {{"files", facts.cublas.library.value_or("it")}, {"cuda_major", cuda->prefix(1).text}});
}

void judge_cudnn_for_gpus(Diagnosis& diagnosis) {
  const MachineFacts& facts = diagnosis.facts;
  if (!facts.cudnn.version || diagnosis.raised({"gpu-too-old-for-toolkit"})) return;
  for (const Gpu& gpu : gpus(facts)) {
    const auto dropped = std::ranges::find_if(tables().cudnn, [&](const CudnnRow& row) {
      return gpu.capability && older(*gpu.capability, row.lowest_capability) &&
             row.since.parts <= facts.cudnn.version->parts;
    });
    if (dropped == tables().cudnn.end()) continue;
    diagnosis.raise(
        {"gpu-too-old-for-cudnn",
         Severity::warning,
         fmt::format("cuDNN {} does not support {}.", facts.cudnn.version->text, describe(gpu)),
         {{"dropped_in", dropped->since.text}},
         gpu_backends(facts)});
  }
}

void judge_nccl(Diagnosis& diagnosis) {
  const MachineFacts& facts = diagnosis.facts;
  const auto supported = driver_cuda(facts);
  const auto& built_for = facts.nccl.cuda;
  const auto cuda = wanted_cuda(facts);
  // The driver that the program needs anyway will serve this NCCL too.
  const bool cured = diagnosis.raised({"driver-too-old"}) && cuda && built_for &&
                     built_for->part(0) <= cuda->part(0);
  if (supported && built_for && supported->part(0) < built_for->part(0) && !cured &&
      !diagnosis.raised(wrong_driver_library)) {
    diagnosis.raise({"nccl-newer-than-driver",
                     stopping_other(facts),
                     fmt::format("NCCL was built for CUDA {}, and the driver stops at CUDA {}.",
                                 built_for->text, supported->text),
                     {{"driver_major", supported->prefix(1).text}},
                     gpu_backends(facts)});
  }
  if (gpus(facts).size() > 1 && facts.shm_bytes && *facts.shm_bytes < (1 << 30) &&
      variable(facts, "NCCL_SHM_DISABLE") != "1") {
    diagnosis.raise({"shm-too-small",
                     stopping_other(facts),
                     fmt::format("There are {} GPUs and {} MiB of shared memory.",
                                 gpus(facts).size(), *facts.shm_bytes >> 20),
                     {},
                     gpu_backends(facts)});
  }
}

void judge_openmp(Diagnosis& diagnosis, const Fact<Names>& runtimes, const Names& backends) {
  if (!runtimes) return;
  const std::set<std::string> distinct(runtimes->begin(), runtimes->end());
  if (distinct.size() < 2) return;
  // GCC's and Microsoft's do not look for another.
  const auto tolerant = std::ranges::count_if(distinct, [](const auto& path) {
    return contains(path, "libgomp") || contains(lower_case(path), "vcomp");
  });
  const bool aborts =
      distinct.size() - tolerant > 1 && !variable(diagnosis.facts, "KMP_DUPLICATE_LIB_OK");
  const std::string files = fmt::to_string(fmt::join(distinct, " and "));
  diagnosis.raise({"openmp-duplicate",
                   aborts ? stopping(diagnosis.facts, backends) : Severity::warning,
                   fmt::format("One process loads the OpenMP runtimes {}.", files),
                   {{"files", files}},
                   backends});
}

// Within a family the launchers speak one protocol. Slurm's and other launchers have no family.
std::optional<std::string> mpi_family(const Fact<std::string>& description) {
  const std::string text = lower_case(description.value_or(""));
  for (const char* name : {"open mpi", "openmpi", "open-mpi", "openrte", "prrte", "spectrum"}) {
    if (contains(text, name)) return "openmpi";
  }
  if (contains(text, "microsoft")) return "msmpi";
  for (const char* name : {"mpich", "hydra", "mvapich", "intel"}) {
    if (contains(text, name)) return "mpich";
  }
  return std::nullopt;
}

void judge_mpi(Diagnosis& diagnosis) {
  const Mpi& mpi = diagnosis.facts.mpi;
  const auto launcher = mpi_family(mpi.launcher);
  const auto library = mpi_family(mpi.library);
  if (!launcher || !library || launcher == library) return;
  diagnosis.raise(
      {"mpi-launcher-mismatch",
       stopping_other(diagnosis.facts),
       fmt::format("The launcher is from {}, and the library is {}.", *mpi.launcher, *mpi.library),
       {{"library", *mpi.library},
        {"launcher",
         library == "msmpi" ? R"("%MSMPI_BIN%\mpiexec.exe")" : "mpiexec." + *library}}});
}

void judge_missing(Diagnosis& diagnosis, const Build& build) {
  const MachineFacts& facts = diagnosis.facts;
  Names missing = build.missing_libraries.value_or(Names());
  if (missing.empty() && build.cudnn && facts.cudnn.version.absent) missing.emplace_back("cuDNN");
  if (missing.empty()) return;
  const bool on_gpu = build.gpu.value_or(false) || build.cudnn;
  // A machine without a GPU has no use for NVIDIA's libraries.
  if (on_gpu && lacks_gpu(facts) && request_for(facts, gpu_backends(facts)) != Request::named)
    return;
  const std::string files = fmt::to_string(fmt::join(missing, ", "));
  diagnosis.raise({"library-missing",
                   stopping(facts, names_of(build)),
                   fmt::format("The loader does not find {}.", files),
                   {{"files", files}},
                   names_of(build)});
}

}  // namespace

std::optional<Version> cuda_for_cublas(const MachineFacts& facts) {
  // Where no back end was built with CUDA, the cuBLAS that was found is nobody's.
  const bool built = std::ranges::any_of(
      builds(facts), [](const Build* build) { return build->cuda.has_value(); });
  return built || facts.backends.empty() ? wanted_cuda(facts) : std::nullopt;
}

void judge_libraries(Diagnosis& diagnosis) {
  judge_cublas(diagnosis);
  judge_cudnn(diagnosis);
  judge_cudnn_for_gpus(diagnosis);
  judge_nccl(diagnosis);
  judge_mpi(diagnosis);
  judge_openmp(diagnosis, diagnosis.facts.openmp_runtimes, {});
  for (const Build* build : builds(diagnosis.facts)) {
    judge_openmp(diagnosis, build->openmp_runtimes, names_of(*build));
    judge_missing(diagnosis, *build);
  }
}

}  // namespace trainbench::doctor
