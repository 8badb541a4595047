#include <array>

#include "bench/doctor/probe/probe.h"
#include "system/platform.h"

namespace trainbench::doctor {
namespace {

// CUdevice_attribute's values in NVIDIA's driver header, which are part of its ABI.
constexpr int capability_major = 75;
constexpr int capability_minor = 76;
constexpr std::array<std::pair<const char*, int>, 25> attributes{{
    {"multiprocessors", 16},
    {"clock_khz", 13},
    {"memory_clock_khz", 36},
    {"memory_bus_bits", 37},
    {"l2_cache_bytes", 38},
    {"constant_memory_bytes", 9},
    {"shared_memory_per_block_bytes", 8},
    {"shared_memory_per_multiprocessor_bytes", 81},
    {"registers_per_block", 12},
    {"warp_size", 10},
    {"max_threads_per_block", 1},
    {"max_threads_per_multiprocessor", 39},
    {"max_block_x", 2},
    {"max_block_y", 3},
    {"max_block_z", 4},
    {"max_grid_x", 5},
    {"max_grid_y", 6},
    {"max_grid_z", 7},
    {"copy_engines", 40},
    {"kernel_time_limit", 17},
    {"integrated", 18},
    {"ecc", 32},
    {"unified_addressing", 41},
    {"compute_mode", 20},
    {"pci_bus", 33},
}};

nlohmann::json query_device(const ProbedLibrary& driver, int index) {
  nlohmann::json gpu = nlohmann::json::object();
  int device = index;
  driver.call("cuDeviceGet", &device, index);
  std::array<char, 256> name{};
  if (driver.call("cuDeviceGetName", name.data(), 255, device) == 0) gpu["name"] = name.data();
  int major = 0;
  int minor = 0;
  if (driver.call("cuDeviceGetAttribute", &major, capability_major, device) == 0 &&
      driver.call("cuDeviceGetAttribute", &minor, capability_minor, device) == 0) {
    gpu["capability"] = std::to_string(major) + "." + std::to_string(minor);
  }
  std::size_t bytes = 0;
  if (driver.call("cuDeviceTotalMem_v2", &bytes, device) == 0)
    gpu["properties"]["memory_bytes"] = bytes;
  for (const auto& [key, attribute] : attributes) {
    int value = 0;
    if (driver.call("cuDeviceGetAttribute", &value, attribute, device) == 0 && value >= 0) {
      gpu["properties"][key] = value;
    }
  }
  return gpu;
}

// On Windows and under WSL the library's file carries no version, and the management library knows
// Windows' own.
std::string managed_version() {
  const ProbedLibrary management(nvidia_library("nvidia-ml", 1));
  std::array<char, 96> version{};
  if (management.call("nvmlInit_v2") == 0) {
    management.call("nvmlSystemGetDriverVersion", version.data(), 95U);
  }
  return version.data();
}

}  // namespace

void probe_driver(nlohmann::json& facts) {
  const ProbedLibrary driver(nvidia_library("cuda", 1));
  facts["driver"]["library"] = driver ? nlohmann::json(driver.path()) : nlohmann::json();
  if (!driver) return;
  const bool file_has_version = std::strtol(driver.file_version().c_str(), nullptr, 10) >= 100;
  if (file_has_version) facts["driver"]["version"] = driver.file_version();
  if (int cuda = 0; driver.call("cuDriverGetVersion", &cuda) == 0 && cuda > 0) {
    facts["driver"]["cuda"] = cuda;
  }
  publish(facts);

  const int error = driver.call("cuInit", 0U);
  if (error >= 0) facts["driver"]["error"] = error;
  if (error != 0) return;
  if (const std::string version = file_has_version ? "" : managed_version(); !version.empty()) {
    facts["driver"]["version"] = version;
  }
  int count = 0;
  if (driver.call("cuDeviceGetCount", &count) != 0) return;
  // The runtime's name for a count of none.
  if (count == 0) facts["driver"]["error"] = 100;
  facts["gpus"] = nlohmann::json::array();
  for (int index = 0; index < count; ++index) {
    publish(facts);
    facts["gpus"].push_back(query_device(driver, index));
  }
}

}  // namespace trainbench::doctor
