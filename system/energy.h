#pragma once

// The hardware's counters of energy. Each counts all that its device draws, whoever causes it.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace trainbench {

struct EnergyCounter {
  std::function<std::optional<std::uint64_t>()> read;
  double joules_per_count = 0;
  std::uint64_t range = 0;  // where it starts again from zero; 0 if it never does
};

// Counters whose sum is one device's energy.
struct EnergyMeter {
  std::vector<EnergyCounter> counters;
  std::string problem;  // why there are none
  std::string fix;
  // A shorter span holds too few of their updates, and in a longer one they might wrap twice.
  double least_seconds = 0;
  double most_seconds = 0;
  std::filesystem::path cpu_times;  // the file that tells how busy the device is, if one does
};

// RAPL's counters of all CPU packages. `root` holds sys/ and proc/.
EnergyMeter cpu_energy_meter(const std::filesystem::path& root = "/");

// How a CUDA program knows its GPU. NVML numbers them otherwise.
struct CudaGpu {
  std::string name;
  int number = 0;
  std::optional<std::string> visible_devices;  // CUDA_VISIBLE_DEVICES
  bool in_bus_order = false;                   // CUDA_DEVICE_ORDER is PCI_BUS_ID
};

// NVML's counter of that board, if it is certain which one that is.
EnergyMeter gpu_energy_meter(const CudaGpu& gpu);

// From its making until each call. The meter must outlive it.
class EnergySpan {
 public:
  explicit EnergySpan(const EnergyMeter& meter);

  // Nothing if a counter could not be read, stood still, or fell by what no wrap explains.
  std::optional<double> joules() const;
  // How many CPUs were at work, on average and for any program.
  std::optional<double> busy_cpus() const;

 private:
  struct CpuTimes {
    double busy = 0;
    double all = 0;
    int cpus = 0;
  };
  CpuTimes cpu_times() const;

  const EnergyMeter& meter_;
  CpuTimes first_times_;
  std::vector<std::optional<std::uint64_t>> first_counts_;
};

}  // namespace trainbench
