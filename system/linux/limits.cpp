#include "system/limits.h"

#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>
#include <vector>

namespace trainbench {
namespace {

// Our cgroup's folder for a controller, and those above it, whose limits bind us too.
std::vector<std::filesystem::path> cgroup_folders(const std::filesystem::path& root,
                                                  const std::string& controller) {
  std::vector<std::filesystem::path> folders;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    const bool listed = (',' + controllers + ',').find(',' + controller + ',') != std::string::npos;
    if (!listed && !controllers.empty()) continue;
    folders.push_back(root / "sys/fs/cgroup" / (listed ? controller : ""));
    for (const auto& part : std::filesystem::path(path).relative_path()) {
      folders.push_back(folders.back() / part);
    }
  }
  return folders;
}

double meminfo_bytes(const std::filesystem::path& root, const std::string& label) {
  std::ifstream info(root / "proc/meminfo");
  double kibibytes = 0;
  for (std::string word; info >> word;) {
    if (word == label && info >> kibibytes) return kibibytes * 1024;
  }
  return INFINITY;
}

}  // namespace

std::optional<double> cpu_quota(const std::filesystem::path& root) {
  std::optional<double> cores;
  for (const auto& folder : cgroup_folders(root, "cpu")) {
    double quota = 0;
    double period = 0;
    // "max" in version 2 and -1 in version 1 mean no limit.
    const bool read = std::ifstream(folder / "cpu.max") >> quota >> period ||
                      (std::ifstream(folder / "cpu.cfs_quota_us") >> quota &&
                       std::ifstream(folder / "cpu.cfs_period_us") >> period);
    if (read && quota > 0) cores = std::min(cores.value_or(INFINITY), quota / period);
  }
  return cores;
}

Memory this_memory(const std::filesystem::path& root) {
  Memory memory{meminfo_bytes(root, "MemTotal:"), meminfo_bytes(root, "MemAvailable:")};
  for (const auto& folder : cgroup_folders(root, "memory")) {
    for (const char* file : {"memory.max", "memory.limit_in_bytes"}) {
      if (double limit = 0; std::ifstream(folder / file) >> limit) {
        memory.available_bytes = std::min(memory.available_bytes, limit);
      }
    }
  }
  rlimit address_space{};
  getrlimit(RLIMIT_AS, &address_space);
  memory.process_bytes =
      std::min(memory.available_bytes, static_cast<double>(address_space.rlim_cur));
  return memory;
}

}  // namespace trainbench
