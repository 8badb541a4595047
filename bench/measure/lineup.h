#pragma once

#include <map>
#include <memory>

#include "bench/measure/worker.h"
#include "bench/system/files.h"

namespace trainbench {

// What all parts of one measurement share.
struct Arena {
  const Cpu& cpu;
  const Settings& settings;
  TemporaryFolder folder;
  int folders_made = 0;

  std::filesystem::path new_folder(const std::string& kind) {
    return folder.path() / (kind + '-' + std::to_string(++folders_made));
  }
};

// The worker processes at one thread count.
class Lineup {
 public:
  Lineup(Arena& arena, int threads) : arena_(arena), threads_(threads) {}
  ~Lineup();
  Lineup(const Lineup&) = delete;
  Lineup& operator=(const Lineup&) = delete;

  // Starts it if need be. Throws RowError.
  Worker& worker(const Contender& contender);
  // Ends a worker that failed, and keeps its log. The next case gets a fresh one.
  void retire(const Contender& contender);
  // Ends the back ends' workers. Probes stay, since the memory probe's buffer is slow to fill.
  void end_generation();

 private:
  void dismiss(bool probes_too);

  Arena& arena_;
  int threads_;
  std::map<const Contender*, std::unique_ptr<Worker>> workers_;
};

}  // namespace trainbench
