#pragma once

// What an operating system calls things, and what it allows.

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace trainbench {

struct Platform {
  std::string_view name;                   // linux, windows or macos
  const char* program_suffix = "";         // of an executable's file
  const char* module_suffix = ".so";       // of a library that our build makes for loading
  const char* null_device = "/dev/null";   // for a command's argument
  char path_separator = ':';               // between the folders of PATH
  const char* library_path_variable = "";  // that lists folders for the loader
  const char* python = "python3";
  bool pins_threads = true;
  bool has_gnu_openmp = false;      // libraries are built to share GCC's runtime
  bool backslash_escapes = true;    // in a command line, as its shell reads it
  const char* system_blas = "";     // Accelerate's file
  const char* debugger = "";        // a command that attaches to the process id that follows
  const char* debugger_steps = "";  // whole lines, for a debugger with windows
};

extern const Platform platform;

// The word, quoted if the shell would otherwise change it.
std::string shell_word(const std::string& word);

// What a library of that stem ("openblas") and major version, if any, may be called.
std::vector<std::string> library_files(const std::string& stem, const std::string& major);
// The same for NVIDIA's, which have one name. The driver's "cuda" and "nvidia-ml" are version 1.
std::string nvidia_library(const std::string& stem, int major);

// What another process opens to reach the Channel that was made at this path.
std::filesystem::path pipe_address(const std::filesystem::path& pipe);

}  // namespace trainbench
