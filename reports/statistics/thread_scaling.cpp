#include "reports/statistics/thread_scaling.h"

#include <map>
#include <set>

#include "reports/statistics/statistics.h"

namespace trainbench {

std::vector<ThreadScaling> thread_scaling_of(const Run& run) {
  std::set<std::string> gpus;
  for (const BackendRecord& backend : run.backends) {
    if (!backend.device().empty()) gpus.insert(backend.name);
  }
  const auto series_of = [](const Result& row) {
    Key key = row.key;
    key.threads = 0;
    return std::pair(key, row.backend);
  };
  std::vector<const Result*> timed;
  std::map<std::pair<Key, std::string>, const Result*> fewest;
  for (const Result& row : run.results) {
    if (!row.seconds || row.samples.size() < 2 || gpus.contains(row.backend)) continue;
    timed.push_back(&row);
    const Result*& base = fewest[series_of(row)];
    if (base == nullptr || row.key.threads < base->key.threads) base = &row;
  }
  std::vector<ThreadScaling> gains;
  for (const Result* row : timed) {
    const Result& base = *fewest.at(series_of(*row));
    if (base.key.threads == row->key.threads) continue;
    const Estimate speedup = mean_of(paired_log_ratios(base.samples, row->samples)).estimate();
    gains.push_back({row->key, row->backend, base.key.threads, speedup,
                     speedup.value * base.key.threads / row->key.threads});
  }
  return gains;
}

}  // namespace trainbench
