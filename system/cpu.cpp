#include "system/cpu.h"

#include <hwloc.h>
#include <uv.h>

#include <algorithm>
#include <memory>
#include <set>
#include <span>
#include <stdexcept>

#include "system/limits.h"
#include "system/process.h"

namespace trainbench {
namespace {

hwloc_topology_t load_topology() {
  // Plug-ins would load GPU libraries. Only a variable stops that, and no child may inherit it.
  const bool has_set_path = set_default_variable("HWLOC_PLUGINS_PATH", "");
  hwloc_topology_t topology = nullptr;
  hwloc_topology_init(&topology);
  if (has_set_path) uv_os_unsetenv("HWLOC_PLUGINS_PATH");
  // Our affinity alone says what is allowed, and we stay within it while looking.
  hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED |
                                         HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM |
                                         HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
  if (hwloc_topology_load(topology) != 0) throw std::runtime_error("hwloc finds no processors");
  return topology;
}

hwloc_topology_t topology() {
  static hwloc_topology* const loaded = load_topology();
  return loaded;
}

using CpuSet = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

// The figure by which hwloc has ranked this kind of core, or 0. Kinds count from the slowest.
double speed_of_kind(int kind, const std::string& figure) {
  unsigned count = 0;
  hwloc_info_s* first = nullptr;
  hwloc_cpukinds_get_info(topology(), kind, nullptr, nullptr, &count, &first, 0);
  for (const auto& [name, value] : std::span(first, count)) {
    if (name != figure) continue;
    return figure == "CoreType" ? 1 + (std::string(value) == "IntelCore") : std::stod(value);
  }
  return 0;
}

bool is_slow_core(hwloc_obj_t unit) {
  const int fastest = hwloc_cpukinds_get_nr(topology(), 0) - 1;
  const int kind = unit ? hwloc_cpukinds_get_by_cpuset(topology(), unit->cpuset, 0) : -1;
  if (kind < 0 || kind == fastest) return false;
  // Cores of one design also come in kinds, whose top clocks differ by a few percent.
  constexpr double least_fast_share = 0.8;
  for (const char* figure : {"CoreType", "LinuxCapacity", "FrequencyMaxMHz"}) {
    const double best = speed_of_kind(fastest, figure);
    if (best > 0) return speed_of_kind(kind, figure) < least_fast_share * best;
  }
  return true;
}

void find_cores(Cpu& cpu) {
  std::vector<int> ids = cpus_of_this_thread();
  if (ids.empty()) {
    const hwloc_const_cpuset_t all = hwloc_topology_get_allowed_cpuset(topology());
    for (int id = -1; (id = hwloc_bitmap_next(all, id)) >= 0;) ids.push_back(id);
  }
  std::set<hwloc_obj_t> seen_cores;
  std::vector<int> slow;
  std::vector<int> siblings;
  for (const int id : ids) {
    hwloc_obj_t unit = hwloc_get_pu_obj_by_os_index(topology(), id);
    hwloc_obj_t core =
        unit ? hwloc_get_ancestor_obj_by_type(topology(), HWLOC_OBJ_CORE, unit) : unit;
    const bool is_sibling = core != nullptr && !seen_cores.insert(core).second;
    (is_sibling ? siblings : is_slow_core(unit) ? slow : cpu.allowed).push_back(id);
  }
  // With only slow cores allowed, there is no choice to make.
  cpu.slow_cores = cpu.allowed.empty() ? 0 : static_cast<int>(slow.size());
  cpu.allowed.insert(cpu.allowed.end(), slow.begin(), slow.end());
  cpu.cores = static_cast<int>(cpu.allowed.size());
  cpu.allowed.insert(cpu.allowed.end(), siblings.begin(), siblings.end());
}

std::size_t largest_cache_bytes(int cpu) {
  std::size_t largest = 0;
  for (hwloc_obj_t part = hwloc_get_pu_obj_by_os_index(topology(), cpu); part;
       part = part->parent) {
    if (hwloc_obj_type_is_cache(part->type) == 0) continue;
    largest = std::max<std::size_t>(largest, part->attr->cache.size);
  }
  return largest;
}

}  // namespace

int Cpu::usable_cores() const {
  return quota ? std::clamp(static_cast<int>(*quota), 1, cores) : cores;
}

int Cpu::default_threads() const { return std::min(usable_cores(), cores - slow_cores); }

std::vector<int> Cpu::cpus_for(int threads) const {
  return {allowed.begin(),
          allowed.begin() + std::min<std::ptrdiff_t>(threads, std::ssize(allowed))};
}

std::vector<std::string> Cpu::lacks(const std::vector<std::string>& needed) const {
  std::vector<std::string> missing = needed;
  std::erase_if(missing,
                [&](const std::string& name) { return std::ranges::count(features, name); });
  return missing;
}

Cpu this_cpu() {
  Cpu cpu;
  identify_processor(cpu);
  find_cores(cpu);
  cpu.quota = cpu_quota();
  cpu.cache_bytes = largest_cache_bytes(cpu.allowed[0]);
  return cpu;
}

void pin_this_thread(const std::vector<int>& cpus) {
  const CpuSet affinity(hwloc_bitmap_alloc(), hwloc_bitmap_free);
  for (const int id : cpus) hwloc_bitmap_set(affinity.get(), id);
  hwloc_set_cpubind(topology(), affinity.get(), HWLOC_CPUBIND_THREAD);
}

}  // namespace trainbench
