#include "tests/doctor/diagnosed.h"

namespace trainbench::doctor {
namespace {

TEST(DoctorRules, DriverVersions) {
  expect_outcomes(
      diagnosed,
      {
          {R"("driver": {"version": "470.57.02"}, "binary": {"cuda": "12.4"})",
           "driver-too-old",
           {"525.60.13", "CUDA 11.4"}},
          {R"("os": "windows", "driver": {"version": "526.98"}, "binary": {"cuda": "12.4"})",
           "driver-too-old",
           {"527.41"}},
          {R"("os": "wsl", "driver": {"cuda": "11.7"}, "binary": {"cuda": "12.1"})",
           "driver-too-old",
           {"527.41"}},
          {R"("driver": {"cuda": "12.9"}, "toolkit": {"nvcc": "13.0.88"})",
           "driver-too-old",
           {"580"}},
          {R"("driver": {"cuda": "10.1"}, "binary": {"cuda": "10.2"})",
           "driver-too-old",
           {"440.33"}},
          {R"("driver": {"version": "450.51.06", "cuda": "11.0"}, "binary": {"cuda": "11.3"})",
           "driver-too-old",
           {"450.80.02"}},
          {R"("driver": {"version": "450.51.06"}, "binary": {"cuda": "11.0"})", ""},
          {R"("driver": {"version": "525"}, "binary": {"cuda": "12.9"})", ""},
          {R"("driver": {"version": "565.77", "cuda": "12.7"}, "binary": {"cuda": "11.8"})", ""},
          {R"("driver": {"version": "700.1"}, "binary": {"cuda": "15.1"})", ""},
          {R"("driver": {"version": "470.57.02", "error": 35})", "driver-too-old"},
      });
}

TEST(DoctorRules, TheWrongDriverLibraryIsTheOnlyFinding) {
  expect_outcomes(
      diagnosed,
      {
          {R"("driver": {"library": "/x/stubs/libcuda.so.1", "cuda": "11.0"}, "binary": {"cuda": "12.0"}, "nccl": {"cuda": "12.0"})",
           "driver-stub",
           {"Take /x/stubs off"}},
          {R"("driver": {"cuda": 0, "error": 35}, "env": {"CUDA_VISIBLE_DEVICES": ""})",
           "driver-missing"},
          {R"("container": true, "driver": {"error": 35})", "driver-missing", {"--gpus all"}},
          {R"("os": "wsl", "driver": null)", "driver-missing", {"Windows side"}},
          {R"("os": "wsl", "driver": {"library": "/usr/lib/libcuda.so.1", "error": 100})",
           "wsl-wrong-driver"},
          {R"("os": "wsl", "driver": {"library": "/usr/lib/wsl/lib/libcuda.so.1"})", ""},
          {R"("os": "wsl", "container": true, "driver": {"library": "/usr/lib/libcuda.so.1", "error": 0})",
           ""},
          {R"("driver": {"version": "550.9", "kernel_module": "470.1", "library": "/c/compat/libcuda.so.1", "error": 804})",
           "compat-library-misused",
           {"/c/compat off"}},
          {R"("driver": {"version": "550.9", "kernel_module": "570.1", "library": "/c/compat/libcuda.so.1"})",
           "compat-library-misused"},
          {R"("driver": {"version": "550.9", "cuda": "12.4", "kernel_module": "470.1", "library": "/c/compat/libcuda.so.1"}, "binary": {"cuda": "12.4"})",
           ""},
          {R"("driver": {"version": "550.9", "kernel_module": "550.1", "library": "/usr/lib/libcuda.so.1", "error": 804})",
           "driver-module-mismatch",
           {"sudo reboot"}},
          {R"("driver": {"version": "470.1", "kernel_module": "550.1"}, "binary": {"cuda": "12.4"})",
           "driver-module-mismatch",
           {"left by driver 470.1"}},
          {R"("driver": {"version": "550.90.07", "kernel_module": "550.90.7"})", ""},
      });
}

TEST(DoctorRules, Devices) {
  expect_outcomes(
      diagnosed,
      {
          {R"("env": {"CUDA_VISIBLE_DEVICES": -1})", "devices-hidden"},
          {R"("env": {"CUDA_VISIBLE_DEVICES": "3"}, "driver": {"error": 100})", "devices-hidden"},
          {R"("env": {"CUDA_VISIBLE_DEVICES": "3,-1"}, "gpus": [{"name": "T4"}])", ""},
          {R"("env": {"CUDA_VISIBLE_DEVICES": "GPU-1f"})", ""},
          {R"("env": {"CUDA_VISIBLE_DEVICES": "0"}, "driver": {"error": 100})", "no-device"},
          {R"("driver": {"error": 999})", "driver-failed", {"999"}},
      });
}

TEST(DoctorRules, SeverityFollowsTheRequest) {
  expect_outcomes(
      diagnosed,
      {
          {R"("requested": "all", "driver": {"library": null})", "(driver-missing)"},
          {R"("requested": "all", "container": true, "driver": {"library": null, "pci_devices": 8})",
           "(driver-missing)"},
          {R"("requested": "all", "driver": {"library": null, "pci_devices": 1})",
           "driver-missing"},
          {R"("requested": "all,cuda-graph@../b", "driver": {"library": null})", "driver-missing"},
          {R"("requested": "all", "driver": {"error": 802})", "fabric-not-ready"},
          {R"("requested": "onednn", "driver": {"error": 802})", "fabric-not-ready?"},
          {R"("requested": "all", "driver": null, "toolkit": {"nvcc": "12.4"}, "host_compiler": {"name": "gcc", "version": "14.2"})",
           "host-compiler-unsupported? (driver-missing)"},
      });
}

std::vector<Finding> gpu_code_findings(const std::string& members) {
  return diagnosed(
      R"("gpus": [{"name": "A", "capability": "8.6"}, {"name": "B", "capability": "10.3"}], )" +
      members);
}

TEST(DoctorRules, GpuCodeForSeveralGpus) {
  expect_outcomes(
      gpu_code_findings,
      {
          {R"("binary": {"cuda_code": ["sm_80", "sm_100"]})", ""},
          {R"("binary": {"cuda_code": ["sm_80", "sm_100f"]})", ""},
          {R"("binary": {"cuda_code": ["75"]})", ""},
          {R"("binary": {"cuda_code": []})", ""},
          {R"("binary": {"cuda_code": ["sm_80", "sm_100a", "compute_100a"]})",
           "no-code-for-gpu",
           {"runs on B (capability 10.3).", "ARCHITECTURES=\"86;103\""}},
          {R"("binary": {"cuda_code": ["sm_89", "compute_90f"]})",
           "no-code-for-gpu",
           {"8.6) or B"}},
          {R"("binary": {"cuda": "12.4", "cuda_code": ["sm_80"]})",
           "no-code-for-gpu",
           {"CUDA 12.9 or later"}},
          {R"("binary": {"cuda_code": ["sm_80"]}, "toolkit": {"nvcc": "12.8"})",
           "toolkit-too-old-for-gpu",
           {"CUDA 12.9 or later"}},
          {R"("binary": {"cuda_code": ["80"]}, "toolkit": {"nvcc": "12.8"})",
           "(toolkit-too-old-for-gpu)"},
          {R"("binary": {"cuda": "13.1", "cuda_code": ["80"]}, "driver": {"version": "580.95.05"})",
           "ptx-newer-than-driver",
           {"fits B", "590.44.01"}},
          {R"("binary": {"cuda": "13.1", "cuda_code": ["80"]}, "driver": {"cuda": "12.9"})",
           "driver-too-old"},
          {R"("binary": {"cuda": "12.6", "cuda_code": ["80"]}, "driver": {"cuda": "12.5"})", ""},
          {R"("driver": {"error": 209})", "no-code-for-gpu"},
      });
}

TEST(DoctorRules, Toolkits) {
  expect_outcomes(
      diagnosed,
      {
          {R"("toolkit": {"nvcc": "13.0"}, "gpus": [{"capability": "7.0"}])",
           "gpu-too-old-for-toolkit",
           {"from 9.0 to 12.9"}},
          {R"("toolkit": {"nvcc": "12.9"}, "gpus": [{"capability": "11.0"}])",
           "toolkit-too-old-for-gpu",
           {"13.0 or later"}},
          {R"("toolkit": {"nvcc": "14.0", "gpu_code": ["sm_80"]}, "gpus": [{"capability": "7.5"}])",
           "gpu-too-old-for-toolkit (newer-than-tables)"},
          {R"("toolkit": {"nvcc": "12.9", "gpu_code": ["sm_110"]}, "gpus": [{"capability": "11.0"}])",
           ""},
          {R"("toolkit": {"nvcc": "14.2"}, "gpus": [{"capability": "7.0"}], "host_compiler": {"name": "gcc", "version": "19"})",
           "gpu-too-old-for-toolkit (newer-than-tables)"},
          {R"("toolkit": {"nvcc": "13.0"}, "gpus": [{"capability": "14.0"}])",
           "(newer-than-tables)"},
          {R"("toolkit": {"nvcc": "12.4"}, "host_compiler": {"name": "gcc", "version": "13.3.0"})",
           ""},
          {R"("toolkit": {"nvcc": "12.4"}, "host_compiler": {"name": "gcc", "version": "14.1"})",
           "host-compiler-unsupported",
           {"-DCMAKE_CUDA_HOST_COMPILER=g++-13"}},
          {R"("toolkit": {"nvcc": "12.4", "newest_compilers": {"gcc": "14"}}, "host_compiler": {"name": "gcc", "version": "14.1"})",
           ""},
          {R"("toolkit": {"nvcc": "12.4"}, "host_compiler": {"name": "clang", "version": "18"})",
           "host-compiler-unsupported",
           {"clang++-17"}},
          {R"("toolkit": {"nvcc": "13.1"}, "host_compiler": {"name": "msvc", "version": "19.50"})",
           "host-compiler-unsupported",
           {"-T version=14.44"}},
          {R"("toolkit": {"nvcc": "13.0"}, "host_compiler": {"name": "msvc", "version": "19.16"})",
           "host-compiler-unsupported",
           {"19.20 or later"}},
          {R"("toolkit": {"nvcc": "12.4.131"}, "visual_studio": {"version": "16.11", "edition": "Community", "build_customizations": ["CUDA 12.1.props"]})",
           "vs-integration-missing",
           {R"(CUDA\v12.4\extras)", R"(2019\Community\MSBuild\Microsoft\VC\v160)",
            "CUDA_PATH_V12_4"}},
          {R"("toolkit": {"nvcc": "12.4.131"}, "visual_studio": {"build_customizations": ["cuda 12.4.props"]})",
           ""},
          {R"("toolkit": {"nvcc": "12.4"}, "visual_studio": null)", ""},
      });
}

TEST(DoctorRules, Libraries) {
  expect_outcomes(
      diagnosed,
      {
          {R"("cudnn": {"version": "9.1.0"}, "binary": {"cudnn": "8.9.7"})",
           "cudnn-version-mismatch",
           {"Install cuDNN 8.9.7"}},
          {R"("cudnn": {"version": "9.10.0"}, "binary": {"cudnn": "9.9.2"})", ""},
          {R"("cudnn": {"version": "9.9.0"}, "binary": {"cudnn": "9.9.2"})", ""},
          {R"("cudnn": {"version": "9.1.0", "sublibraries": {"ops": "9.5.1"}, "files": {"ops": "/a/ops.so"}}, "binary": {"cudnn": "9.5.1"})",
           "cudnn-mixed",
           {"/a/ops.so (9.5.1)"}},
          {R"("cudnn": {"cuda": "12.9"}, "binary": {"cuda": "12.0"})", ""},
          {R"("cudnn": null, "binary": {"cudnn": "9.1.0"})", "library-missing"},
          {R"("cudnn": {"version": "9.12.0"}, "gpus": [{"capability": "7.0"}])",
           "gpu-too-old-for-cudnn?",
           {"9.11"}},
          {R"("nccl": {"cuda": "13.0"}, "driver": {"version": "570.26"})",
           "nccl-newer-than-driver",
           {"nvidia-nccl-cu12"}},
          {R"("nccl": {"cuda": "12.9"}, "driver": {"cuda": "12.2"})", ""},
          {R"("nccl": {"cuda": "13.0"}, "driver": {"cuda": "12.2"}, "binary": {"cuda": "13.0"})",
           "driver-too-old"},
          {R"("shm_bytes": 67108864, "gpus": [{}])", ""},
          {R"("shm_bytes": 1073741824, "gpus": [{}, {}])", ""},
          {R"("openmp_runtimes": ["/a/libgomp.so.1", "/a/libgomp.so.1"])", ""},
          {R"("openmp_runtimes": ["/a/libgomp.so.1", "/b/libomp.so"])",
           "openmp-duplicate?",
           {"/a/libgomp.so.1 and /b/libomp.so"}},
          {R"x("mpi": {"launcher": "mpiexec (OpenRTE) 4.1.4", "library": "MPICH 4.0"})x",
           "mpi-launcher-mismatch",
           {"mpiexec.mpich"}},
          {R"x("mpi": {"launcher": "HYDRA 4.0", "library": "Intel(R) MPI 2021"})x", ""},
          {R"("mpi": {"launcher": "slurm 23.02", "library": "Open MPI 5.0"})", ""},
      });
}

TEST(DoctorRules, Cpu) {
  const std::string builds = R"("cpu": {"features": ["avx2", "fma"]}, "backends": [
      {"name": "eigen-generic", "cpu_features": ["sse2"]},
      {"name": "onednn", "cpu_features": ["sse2"], "dispatches": true},
      {"name": "eigen-avx512", "cpu_features": ["sse3", "avx512f"], "status": "skipped"}], )";
  expect_outcomes(
      diagnosed,
      {
          {builds + R"("requested": "all")", "(isa-unused) (cpu-lacks-isa)"},
          {builds + R"("requested": "eigen-avx512")",
           "cpu-lacks-isa (isa-unused)",
           {"needs avx512f,", "--backend eigen-avx2"}},
          {R"("cpu": {"features": ["avx512f", "fma"]}, "binary": {"cpu_features": ["avx2", "fma"]})",
           ""},
          {R"("cpu": {"features": ["asimd"]}, "binary": {"cpu_features": []})", ""},
          {R"("cpu": {"cores": 4, "quota": 8}, "threads": 6)",
           "threads-over-quota?",
           {"affinity", "--threads 4"}},
          {R"("cpu": {"cores": 16, "quota": 2.5}, "threads": 3)",
           "threads-over-quota?",
           {"cgroup", "--threads 2"}},
          {R"("cpu": {"cores": 16, "quota": 0.5}, "threads": 1)", ""},
          {R"("cpu": {"governor": "powersave", "load": 9, "machine_cores": 4})",
           "(cpu-governor) (machine-busy)"},
          {R"("env": {"CUDA_LAUNCH_BLOCKING": "1", "ONEDNN_VERBOSE": "0"})",
           "environment-changes-results?",
           {"unset CUDA_LAUNCH_BLOCKING"}},
      });
}

TEST(DoctorRules, AFailedProofIsReportedOnlyIfNothingExplainsIt) {
  const std::string cuda =
      R"("backends": [{"name": "cuda", "gpu": true, "status": "failed", "reason": "it crashed"}])";
  expect_outcomes(
      diagnosed,
      {
          {cuda, "backend-failed", {"it crashed", "--backend cuda"}},
          {cuda + R"(, "driver": {"error": 802})", "fabric-not-ready"},
          {cuda + R"(, "failed_probes": [{"name": "driver", "reason": "hung"}])",
           "probe-failed",
           {"driver probe hung"}},
          {R"("requested": "all", "backends": [{"name": "onednn", "status": "skipped"}])",
           "(backend-unavailable)"},
          {R"("requested": "onednn", "backends": [{"name": "onednn", "status": "skipped"}])",
           "backend-unavailable"},
      });
}

}  // namespace
}  // namespace trainbench::doctor
