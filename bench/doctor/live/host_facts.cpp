#include "bench/doctor/live/host_facts.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "bench/doctor/facts/plain_text.h"
#include "bench/doctor/live/folders.h"
#include "bench/launch/variables.h"
#include "system/files.h"
#include "system/host.h"
#include "system/platform.h"
#include "workloads/text.h"

namespace trainbench::doctor {
namespace {

namespace fs = std::filesystem;

void add_linux_cpu_facts(const Cpu& cpu, const fs::path& root, CpuFacts& facts) {
  facts.quota.looked_for(cpu.quota);
  const fs::path cpus = root / "sys/devices/system/cpu";
  std::string governor;
  if (std::ifstream(cpus / fmt::format("cpu{}/cpufreq/scaling_governor", cpu.allowed[0])) >>
      governor) {
    facts.governor = governor;
  }
  if (double load = 0; std::ifstream(root / "proc/loadavg") >> load) facts.load = load;
  const auto machine_cores = std::ranges::count_if(entries_of(cpus), [](const std::string& name) {
    return name.starts_with("cpu") && parse_version(name.substr(3));
  });
  if (machine_cores > 0) facts.machine_cores = machine_cores;
}

Driver kernel_side(const fs::path& root) {
  Driver driver;
  // "NVRM version: NVIDIA UNIX x86_64 Kernel Module  550.90.07  Fri May 31 ..."
  std::istringstream words(read_text(root / "proc/driver/nvidia/version"));
  driver.kernel_module.absent = true;
  for (std::string word; !driver.kernel_module && words >> word;) {
    driver.kernel_module.looked_for(parse_version(word));
  }
  const fs::path bus = root / "sys/bus/pci/devices";
  driver.pci_devices = std::ranges::count_if(entries_of(bus), [&](const std::string& device) {
    // NVIDIA's vendor id, and the class of display and 3D controllers.
    return read_text(bus / device / "vendor").starts_with("0x10de") &&
           read_text(bus / device / "class").starts_with("0x03");
  });
  return driver;
}

}  // namespace

MachineFacts host_facts(const Cpu& cpu, const Environment& environment, const fs::path& root) {
  MachineFacts facts;
  const Host host = this_host();
  facts.os = std::string(platform.name);
  facts.os_release = fmt::format("{}, {}", host.os, host.architecture);
  for (const auto& [name, value] : environment) {
    const KnownVariable* known = known_variable(name, value);
    if (known != nullptr && known->role != VariableRole::reserved)
      facts.env[name] = plain_text(value);
  }
  facts.cpu = {.model = cpu.name, .features = cpu.features, .cores = std::ssize(cpu.allowed)};
  if (facts.os != "linux") return facts;

  if (contains(lower_case(read_text(root / "proc/sys/kernel/osrelease")), "microsoft"))
    facts.os = "wsl";
  facts.container = is_there(root / ".dockerenv") || is_there(root / "run/.containerenv") ||
                    is_there(root / ".singularity.d") || environment.contains("container") ||
                    environment.contains("KUBERNETES_SERVICE_HOST");
  std::error_code no_shm;
  const auto shm_bytes = fs::space(root / "dev/shm", no_shm).capacity;
  // An unlimited tmpfs reports a size of 0.
  if (!no_shm && shm_bytes > 0) facts.shm_bytes = shm_bytes;
  add_linux_cpu_facts(cpu, root, facts.cpu);
  facts.driver = kernel_side(root);
  return facts;
}

Names private_names(const Environment& environment) {
  const std::string host = this_host().name;
  Names names{host, host.substr(0, host.find('.')), user_name()};
  for (const char* variable :
       {"USER", "LOGNAME", "SUDO_USER", "HOME", "USERPROFILE", "USERDOMAIN"}) {
    const auto found = environment.find(variable);
    if (found != environment.end()) names.push_back(fs::path(found->second).filename().string());
  }
  return names;
}

}  // namespace trainbench::doctor
