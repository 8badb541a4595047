#include "bench/measure/lineup.h"

namespace trainbench {

Lineup::~Lineup() { dismiss(true); }

void Lineup::end_generation() { dismiss(false); }

void Lineup::dismiss(bool probes_too) {
  std::erase_if(workers_, [&](const auto& seat) {
    const auto& [contender, worker] = seat;
    if (contender->entry.is_probe() && !probes_too) return false;
    std::error_code ignored;
    if (worker && !arena_.settings.keep_jobs) remove_all(worker->folder(), ignored);
    return true;
  });
}

Worker& Lineup::worker(const Contender& contender) {
  std::unique_ptr<Worker>& worker = workers_[&contender];
  if (!worker) {
    worker = std::make_unique<Worker>(contender, threads_, arena_.cpu, arena_.settings,
                                      arena_.new_folder(contender.entry.name));
  }
  return *worker;
}

std::optional<RowError> Lineup::attempt(const Contender& contender,
                                        const std::function<void(Worker&)>& work) {
  std::optional<RowError> failure;
  try {
    work(worker(contender));
  } catch (const Json::exception& error) {
    failure.emplace(Status::failed,
                    std::string("the worker's reply is malformed: ") + error.what());
  } catch (const RowError& error) {
    failure = error;
  }
  if (failure && failure->status != Status::skipped) {
    // It may be hung, or hold a poisoned CUDA context or a corrupted heap.
    workers_.erase(&contender);
    if (!contender.entry.is_probe()) arena_.folder.keep();
  }
  return failure;
}

}  // namespace trainbench
