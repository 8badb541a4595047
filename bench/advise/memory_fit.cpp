#include "bench/advise/memory_fit.h"

#include <algorithm>
#include <cmath>

#include "reports/statistics/grouping.h"
#include "workloads/text.h"

namespace trainbench {
namespace {

struct BackendPeaks {
  std::string backend;
  const SweepPoint* any_point = nullptr;
  std::map<Index, Index> bytes_by_batch;
};

std::optional<Index> memory_of(const SweepPoint& point, const Run& run) {
  Index bytes = run.machine.memory_bytes;
  if (point.gpu) {
    const Json& details =
        std::ranges::find(run.backends, point.backend, &BackendRecord::name)->details;
    const auto found = details.find("memory_bytes");
    bytes = found != details.end() && found->is_number_integer() ? found->get<Index>() : 0;
  }
  return bytes > 0 ? std::optional(bytes) : std::nullopt;
}

// A CPU's case is refused beforehand, and by what all workers need together, which says nothing of
// one of them.
std::optional<Index> too_large_batch(const Question& question, const MemoryFit& fit,
                                     const Run& run) {
  if (!fit.gpu) return std::nullopt;
  for (const SweepSize& size : sweep_sizes(question)) {
    if (size.batch <= fit.largest_batch_run) continue;
    const std::string name = spell(size.the_case);
    for (const Result& row : run.results) {
      if (row.key.case_name != name || row.backend != fit.backend) continue;
      // In PyTorch's words, and in our own.
      if (contains(row.reason, "out of memory") || contains(row.reason, "GPU memory")) {
        return size.batch;
      }
    }
  }
  return std::nullopt;
}

// Rounded down to two digits, since a line is only so good.
Index rough_batch(double batch) {
  const double unit = std::pow(10, std::max(0.0, std::floor(std::log10(std::max(batch, 1.0))) - 1));
  return std::llround(std::floor(batch / unit) * unit);
}

void project_batch(const std::map<Index, Index>& bytes_by_batch, MemoryFit& fit) {
  // A smaller growth may be that of malloc's slack.
  constexpr double least_growth = 1.05;
  if (bytes_by_batch.size() < 2) return;
  const auto [batch, bytes] = *std::next(bytes_by_batch.rbegin());
  if (fit.peak_memory_bytes <= least_growth * static_cast<double>(bytes)) return;
  fit.bytes_per_sample = static_cast<double>(fit.peak_memory_bytes - bytes) /
                         static_cast<double>(fit.largest_batch_run - batch);
  if (!fit.memory_bytes) return;
  const double more =
      static_cast<double>(*fit.memory_bytes - fit.peak_memory_bytes) / *fit.bytes_per_sample;
  const Index limit = fit.too_large_batch ? *fit.too_large_batch - 1 : max_size;
  const double largest = std::min<double>(fit.largest_batch_run + more, limit);
  fit.largest_batch = std::max(fit.largest_batch_run, rough_batch(largest));
}

}  // namespace

std::vector<MemoryFit> memory_fits(const Question& question, const Points& points, const Run& run) {
  std::vector<BackendPeaks> backends;
  for (const SweepPoint& point : points) {
    if (!point.figures->peak_memory_bytes) continue;
    BackendPeaks& peaks = find_or_add(backends, &BackendPeaks::backend, point.backend);
    peaks.any_point = &point;
    Index& bytes = peaks.bytes_by_batch[point.batch];
    bytes = std::max(bytes, *point.figures->peak_memory_bytes);
  }
  std::vector<MemoryFit> fits;
  for (const auto& [backend, point, bytes_by_batch] : backends) {
    const auto [batch, bytes] = *bytes_by_batch.rbegin();
    MemoryFit& fit = fits.emplace_back(
        MemoryFit{backend, point->machine, point->gpu, batch, bytes, memory_of(*point, run)});
    fit.too_large_batch = too_large_batch(question, fit, run);
    project_batch(bytes_by_batch, fit);
  }
  return fits;
}

}  // namespace trainbench
