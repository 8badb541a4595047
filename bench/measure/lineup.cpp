#include "bench/measure/lineup.h"

namespace trainbench {

Lineup::~Lineup() {
  for (const auto& [contender, worker] : workers_) {
    std::error_code ignored;
    if (worker && !arena_.settings.keep_jobs) remove_all(worker->folder(), ignored);
  }
}

Worker& Lineup::worker(const Contender& contender) {
  std::unique_ptr<Worker>& worker = workers_[&contender];
  if (!worker) {
    worker = std::make_unique<Worker>(contender, threads_, arena_.cpu, arena_.settings,
                                      arena_.new_folder(contender.entry.name));
  }
  return *worker;
}

void Lineup::retire(const Contender& contender) { workers_.erase(&contender); }

}  // namespace trainbench
