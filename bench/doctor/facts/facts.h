#pragma once

#include <concepts>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bench/doctor/facts/version.h"

// What is known of one machine. docs/doctor.md describes each field as a key of the facts file.
namespace trainbench::doctor {

// Without a value it is "not known", which raises nothing, unless it was looked for and is absent.
template <class T>
struct Fact : std::optional<T> {
  Fact() = default;
  template <class Value>
    requires std::convertible_to<const Value&, std::optional<T>>
  Fact(const Value& value) : std::optional<T>(value) {}

  bool absent = false;

  // Records the outcome of a search.
  void looked_for(const std::optional<T>& found) {
    std::optional<T>::operator=(found);
    absent = !found;
  }
};

using Names = std::vector<std::string>;
using Values = std::map<std::string, std::string>;

struct CpuFacts {
  Fact<std::string> model;
  Fact<Names> features;
  Fact<std::int64_t> cores;  // in the affinity mask
  Fact<double> quota;        // of the cgroup, in cores
  Fact<std::string> governor;
  Fact<double> load;  // over the last minute, for the whole machine
  Fact<std::int64_t> machine_cores;
};

struct Gpu {
  Fact<std::string> name;
  Fact<Version> capability;
  std::map<std::string, std::int64_t> properties;
};

struct Driver {
  Fact<Version> version;
  Fact<Version> cuda;  // the newest that it supports
  Fact<Version> kernel_module;
  Fact<std::string> library;
  Fact<std::int64_t> error;
  Fact<std::int64_t> pci_devices;  // NVIDIA GPUs on the bus, with or without a driver
};

struct Toolkit {
  Fact<Version> nvcc;
  Fact<std::string> path;
  // What the toolkit says of itself beats the tables.
  Fact<Names> gpu_code;
  std::map<std::string, Version> newest_compilers;
  Fact<Version> in_cuda_path;  // on Windows, the toolkit that CUDA_PATH names
};

struct Compiler {
  Fact<std::string> name;  // gcc, clang, apple-clang or msvc
  Fact<Version> version;
};

// cuBLAS, cuDNN or NCCL.
struct GpuLibrary {
  Fact<Version> version;
  Fact<Version> cuda;  // that it was built for
  Fact<std::string> library;
  Fact<std::int64_t> error;  // of cuDNN's own check of its sub-libraries
  std::map<std::string, Version> sublibraries;
  Values files;  // of the sub-libraries
};

struct VisualStudio {
  Fact<Version> version;
  Fact<std::string> edition;
  Fact<std::string> customizations_folder;
  Fact<Names> build_customizations;
  // Under WSL, the toolkit of the Windows side.
  Fact<Version> cuda;
  Fact<std::string> cuda_folder;
  Fact<bool> finds_toolkit;  // through its variable or the registry, as MSBuild does
};

// A DLL of NVIDIA's on the PATH, where the first of a name wins.
struct PathLibrary {
  Fact<std::string> path;
  Names hides;  // the later ones of its name that differ from it
};

struct Mpi {
  Fact<std::string> launcher;
  Fact<std::string> library;
  Fact<std::string> path;
};

struct LoadedLibrary {
  Fact<std::string> name;
  Fact<std::string> version;
  Fact<std::string> path;
};

// A program being judged: one of this project's back ends, or any other binary.
struct Build {
  Fact<std::string> name;
  Fact<bool> gpu;
  Fact<Version> cuda;
  Fact<Version> cudnn;
  Fact<Names> cuda_code;
  Fact<Names> cpu_features;
  Fact<bool> dispatches;  // it picks its instruction set at run time
  Fact<Names> openmp_runtimes;
  Fact<Names> missing_libraries;
  std::vector<LoadedLibrary> libraries;
  Fact<std::string> status;  // of its proof, as a row's: ok, skipped, wrong or failed
  Fact<std::string> reason;
};

// PyTorch, TensorFlow or JAX, or an extension of PyTorch.
struct Framework {
  Fact<std::string> name;  // as it is imported
  Fact<std::string> version;
  Fact<Version> cuda;  // absent in a build for the CPU alone
  Fact<Names> cuda_code;
  Fact<Version> cudnn;  // that it was built with
  Fact<Version> loaded_cudnn;
  Fact<bool> imported;
  Fact<std::string> error;  // of the import
  Fact<bool> finds_gpu;
  Fact<Names> files;       // NVIDIA's libraries, as they really loaded
  Names missing_packages;  // NVIDIA's wheels that it requires, with their versions
};

struct Python {
  Fact<std::string> path;
  Fact<Version> version;
  Fact<std::string> installer;  // pip, uv or conda
  Fact<bool> named;             // by --python
  Names backends;               // that run in it
  Values packages;              // their versions
  Values conda_builds;          // of the packages that conda installed
  Names wheel_files;            // the libraries that NVIDIA's wheels brought
  Names loader_path_files;      // those of the same names on LD_LIBRARY_PATH
  Fact<std::string> compiler;   // for Triton
  Fact<std::string> headers;
  std::vector<Framework> frameworks;
};

struct FailedProbe {
  Fact<std::string> name;
  Fact<std::string> reason;
  Fact<std::string> command;
};

struct MachineFacts {
  Fact<std::string> os;  // linux, wsl, windows or macos
  Fact<std::string> os_release;
  Fact<bool> container;
  Fact<std::string> requested;  // as --backend
  Fact<std::int64_t> threads;
  Fact<std::int64_t> shm_bytes;
  Values env;
  Fact<Names> openmp_runtimes;
  CpuFacts cpu;
  Fact<std::vector<Gpu>> gpus;
  Driver driver;
  Toolkit toolkit;
  Compiler host_compiler;
  GpuLibrary cublas;
  GpuLibrary cudnn;
  GpuLibrary nccl;
  VisualStudio visual_studio;  // the newest
  std::vector<VisualStudio> other_visual_studios;
  std::vector<PathLibrary> path_libraries;
  Mpi mpi;
  Build binary;
  std::vector<Build> backends;
  std::vector<Python> pythons;
  std::vector<FailedProbe> failed_probes;
  Names unknown_keys;  // what reading a file passed over, each as a sentence
};

}  // namespace trainbench::doctor
