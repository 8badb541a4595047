// libuv and hwloc have these, but workers need them and link neither.
#include <dlfcn.h>
#include <link.h>
#include <sched.h>

#include <array>

#include "system/cpu.h"
#include "system/files.h"
#include "system/shared_library.h"

namespace trainbench {

std::filesystem::path executable_path() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::vector<int> cpus_of_this_thread() {
  constexpr int most_cpus = 8192;  // Linux's own limit
  std::array<cpu_set_t, most_cpus / CPU_SETSIZE> mask{};
  std::vector<int> cpus;
  if (sched_getaffinity(0, sizeof mask, mask.data()) != 0) return cpus;
  for (int cpu = 0; cpu < most_cpus; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.push_back(cpu);
  }
  return cpus;
}

std::vector<std::string> loaded_libraries() {
  std::vector<std::string> files;
  const auto add = [](dl_phdr_info* info, std::size_t /*size*/, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(info->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(add, &files);
  return files;
}

std::string SharedLibrary::path() const {
  link_map* map = nullptr;
  dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&map));
  return std::filesystem::path(map->l_name).lexically_normal();
}

}  // namespace trainbench
