#pragma once

#include "bench/doctor/facts/facts.h"
#include "reports/run/each_member.h"

// The keys of a facts file, listed once for the reader and the writer. keys(group, visit) calls
// visit(key, member), with a third argument where other spellings of the value are accepted.
namespace trainbench::doctor {

inline constexpr int facts_schema = 1;

// Each gives the one spelling that the rules know, or throws InputError with what was expected.
std::string canonical_os(const std::string& text);
std::string canonical_compiler(const std::string& text);
std::string canonical_feature(const std::string& text);
std::string canonical_gpu_code(const std::string& text);
std::string canonical_name(const std::string& text);
std::string canonical_status(const std::string& text);

void keys(CpuFacts& cpu, auto& visit) {
  visit("model", cpu.model);
  visit("features", cpu.features, canonical_feature);
  TRAINBENCH_EACH(visit, cpu, cores, quota, governor, load, machine_cores);
}

void keys(Gpu& gpu, auto& visit) {
  visit("name", gpu.name);
  visit("capability", gpu.capability, unpack_capability);
  visit("properties", gpu.properties);
}

void keys(Driver& driver, auto& visit) {
  visit("version", driver.version);
  visit("cuda", driver.cuda, unpack_cuda);
  TRAINBENCH_EACH(visit, driver, kernel_module, library, error, pci_devices);
}

void keys(Toolkit& toolkit, auto& visit) {
  visit("nvcc", toolkit.nvcc, unpack_cuda);
  visit("path", toolkit.path);
  visit("gpu_code", toolkit.gpu_code, canonical_gpu_code);
  visit("newest_compilers", toolkit.newest_compilers);
  visit("in_cuda_path", toolkit.in_cuda_path, unpack_cuda);
}

void keys(Compiler& compiler, auto& visit) {
  visit("name", compiler.name, canonical_compiler);
  visit("version", compiler.version);
}

void keys(GpuLibrary& library, auto& visit) {
  visit("version", library.version, unpack_library);
  visit("cuda", library.cuda, unpack_cuda);
  TRAINBENCH_EACH(visit, library, library, error);
  visit("sublibraries", library.sublibraries, unpack_library);
  visit("files", library.files);
}

void keys(VisualStudio& studio, auto& visit) {
  TRAINBENCH_EACH(visit, studio, version, edition, customizations_folder, build_customizations);
  visit("cuda", studio.cuda, unpack_cuda);
  TRAINBENCH_EACH(visit, studio, cuda_folder, finds_toolkit);
}

void keys(PathLibrary& library, auto& visit) { TRAINBENCH_EACH(visit, library, path, hides); }

void keys(Mpi& mpi, auto& visit) { TRAINBENCH_EACH(visit, mpi, launcher, library, path); }

void keys(LoadedLibrary& library, auto& visit) {
  TRAINBENCH_EACH(visit, library, name, version, path);
}

void keys(Build& build, auto& visit) {
  TRAINBENCH_EACH(visit, build, name, gpu);
  visit("cuda", build.cuda, unpack_cuda);
  visit("cudnn", build.cudnn, unpack_library);
  visit("cuda_code", build.cuda_code, canonical_gpu_code);
  visit("cpu_features", build.cpu_features, canonical_feature);
  TRAINBENCH_EACH(visit, build, dispatches, openmp_runtimes, missing_libraries, libraries);
  visit("status", build.status, canonical_status);
  visit("reason", build.reason);
}

void keys(Framework& framework, auto& visit) {
  visit("name", framework.name, canonical_name);
  visit("version", framework.version);
  visit("cuda", framework.cuda, unpack_cuda);
  visit("cuda_code", framework.cuda_code, canonical_gpu_code);
  visit("cudnn", framework.cudnn, unpack_library);
  visit("loaded_cudnn", framework.loaded_cudnn, unpack_library);
  TRAINBENCH_EACH(visit, framework, imported, error, finds_gpu, files, missing_packages);
}

void keys(Python& python, auto& visit) {
  TRAINBENCH_EACH(visit, python, path, version);
  visit("installer", python.installer, canonical_name);
  TRAINBENCH_EACH(visit, python, named, backends, packages, conda_builds, wheel_files,
                  loader_path_files, compiler, headers, frameworks);
}

void keys(FailedProbe& probe, auto& visit) { TRAINBENCH_EACH(visit, probe, name, reason, command); }

void keys(MachineFacts& facts, auto& visit) {
  visit("os", facts.os, canonical_os);
  TRAINBENCH_EACH(visit, facts, os_release, container, requested, threads, shm_bytes, env,
                  openmp_runtimes, cpu, gpus, driver, toolkit, host_compiler, cublas, cudnn, nccl,
                  visual_studio, other_visual_studios, path_libraries, mpi, binary, backends,
                  pythons, failed_probes);
}

}  // namespace trainbench::doctor
