#include "system/energy.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <sstream>
#include <string_view>

#include "system/files.h"
#include "system/shared_library.h"

namespace trainbench {
namespace {

std::optional<std::uint64_t> whole_count(std::string_view text) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  std::uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return count;
}

// The zones within a package are part of it, `psys` holds the packages, and intel-rapl-mmio repeats
// them. AMD's are named as Intel's.
bool is_cpu_package(const std::filesystem::path& zone) {
  const std::string folder = zone.filename().string();
  return folder.starts_with("intel-rapl:") && std::ranges::count(folder, ':') == 1 &&
         read_text(zone / "name").starts_with("package");
}

// The few calls that are needed; each returns 0 on success.
struct Nvml {
  using Device = void*;

  SharedLibrary library = loaded();
  int (*start)() = library.symbol<int()>("nvmlInit_v2");
  int (*count)(unsigned*) = library.symbol<int(unsigned*)>("nvmlDeviceGetCount_v2");
  int (*by_index)(unsigned, Device*) =
      library.symbol<int(unsigned, Device*)>("nvmlDeviceGetHandleByIndex_v2");
  int (*name)(Device, char*, unsigned) = text_call("nvmlDeviceGetName");
  int (*uuid)(Device, char*, unsigned) = text_call("nvmlDeviceGetUUID");
  int (*millijoules)(Device, unsigned long long*) =
      library.symbol<int(Device, unsigned long long*)>("nvmlDeviceGetTotalEnergyConsumption");
  bool works = start && count && by_index && name && uuid && millijoules && start() == 0;

  static SharedLibrary loaded() {
    const SharedLibrary on_linux("libnvidia-ml.so.1", SharedLibrary::Loading::lazy);
    return on_linux ? on_linux : SharedLibrary("nvml.dll", SharedLibrary::Loading::lazy);
  }

  using TextCall = int(Device, char*, unsigned);
  TextCall* text_call(const char* symbol) const { return library.symbol<TextCall>(symbol); }

  static std::string text_of(TextCall* call, Device device) {
    std::array<char, 128> text{};
    return call(device, text.data(), text.size() - 1) == 0 ? text.data() : "";
  }
};

// What stands for the GPU in CUDA_VISIBLE_DEVICES: an index, or the start of a UUID.
std::string visible_entry(const CudaGpu& gpu) {
  if (!gpu.visible_devices) return std::to_string(gpu.number);
  std::istringstream entries(*gpu.visible_devices);
  std::string entry;
  for (int number = 0; number <= gpu.number; ++number) {
    if (!std::getline(entries >> std::ws, entry, ',')) return "";
  }
  return entry;
}

// Those that the GPU may be.
std::vector<Nvml::Device> possible_boards(const Nvml& nvml, const CudaGpu& gpu) {
  unsigned count = 0;
  if (nvml.count(&count) != 0) return {};
  const std::string entry = visible_entry(gpu);
  const std::optional<std::uint64_t> place = gpu.in_bus_order ? whole_count(entry) : std::nullopt;
  std::vector<Nvml::Device> boards;
  std::uint64_t reachable = 0;  // CUDA does not number those that a cgroup hides
  for (unsigned index = 0; index < count; ++index) {
    Nvml::Device board = nullptr;
    if (nvml.by_index(index, &board) != 0) continue;
    const std::uint64_t number = reachable++;
    if (Nvml::text_of(nvml.name, board) != gpu.name || (place && place != number)) continue;
    if (entry.starts_with("GPU-") && !Nvml::text_of(nvml.uuid, board).starts_with(entry)) continue;
    boards.push_back(board);
  }
  return boards;
}

}  // namespace

EnergyMeter cpu_energy_meter(const std::filesystem::path& root) {
  // They are updated about every millisecond. The smallest range, 65 kJ, lasts a minute at 1 kW.
  EnergyMeter meter{.least_seconds = 0.5, .most_seconds = 60, .cpu_times = root / "proc/stat"};
  std::error_code absent;
  for (const std::filesystem::path& zone :
       std::filesystem::directory_iterator(root / "sys/class/powercap", absent)) {
    if (!is_cpu_package(zone)) continue;
    const std::filesystem::path file = zone / "energy_uj";
    meter.counters.push_back({[file] { return whole_count(read_text(file)); }, 1e-6,
                              whole_count(read_text(zone / "max_energy_range_uj")).value_or(0)});
    if (meter.counters.back().read()) continue;
    // The others alone would be too little.
    return {.problem = file.string() + " cannot be read",
            .fix = "Linux keeps it for root; run as root, or have it made readable"};
  }
  if (meter.counters.empty()) return {.problem = "this system shows no RAPL counter of its CPUs"};
  return meter;
}

EnergyMeter gpu_energy_meter(const CudaGpu& gpu) {
  static const Nvml nvml;
  if (!nvml.works) return {.problem = "NVML is missing, or does not start"};
  const std::vector<Nvml::Device> boards = possible_boards(nvml, gpu);
  if (boards.empty()) return {.problem = "NVML has no whole board that is this " + gpu.name};
  if (boards.size() > 1) {
    return {.problem = fmt::format("any of {} boards may be this {}", boards.size(), gpu.name),
            .fix = "set CUDA_DEVICE_ORDER=PCI_BUS_ID, so that CUDA numbers them as NVML does"};
  }
  const auto read = [board = boards[0]]() -> std::optional<std::uint64_t> {
    unsigned long long count = 0;
    if (nvml.millijoules(board, &count) != 0) return std::nullopt;
    return count;
  };
  if (!read()) return {.problem = "NVML has no energy counter for this " + gpu.name};
  // It may be updated as seldom as ten times a second, and has 64 bits.
  return {.counters = {{read, 1e-3}}, .least_seconds = 2, .most_seconds = 1e9};
}

EnergySpan::EnergySpan(const EnergyMeter& meter) : meter_(meter), first_times_(cpu_times()) {
  for (const EnergyCounter& counter : meter.counters) first_counts_.push_back(counter.read());
}

std::optional<double> EnergySpan::joules() const {
  std::optional<double> sum;
  for (std::size_t i = 0; i < first_counts_.size(); ++i) {
    const EnergyCounter& counter = meter_.counters[i];
    const std::optional<std::uint64_t> first = first_counts_[i];
    const std::optional<std::uint64_t> last = counter.read();
    if (!first || !last || *first == *last) return std::nullopt;
    const bool wrapped = *last < *first;
    if (wrapped && *first > counter.range) return std::nullopt;
    const std::uint64_t counts = wrapped ? counter.range - *first + *last : *last - *first;
    sum = sum.value_or(0) + static_cast<double>(counts) * counter.joules_per_count;
  }
  return sum;
}

std::optional<double> EnergySpan::busy_cpus() const {
  const CpuTimes now = cpu_times();
  if (now.all <= first_times_.all) return std::nullopt;
  return now.cpus * (now.busy - first_times_.busy) / (now.all - first_times_.all);
}

EnergySpan::CpuTimes EnergySpan::cpu_times() const {
  CpuTimes times;
  if (meter_.cpu_times.empty()) return times;
  std::istringstream lines(read_text(meter_.cpu_times));
  for (std::string line; std::getline(lines, line) && line.starts_with("cpu");) {
    if (line.starts_with("cpu ")) continue;  // the sum of the others
    std::istringstream columns(line);
    std::string name;
    columns >> name;
    // user, nice, system, idle, iowait, irq, softirq and steal
    std::array<double, 8> ticks{};
    for (double& each : ticks) columns >> each;
    for (const double each : ticks) times.all += each;
    times.busy += ticks[0] + ticks[1] + ticks[2] + ticks[5] + ticks[6] + ticks[7];
    ++times.cpus;
  }
  return times;
}

}  // namespace trainbench
