#pragma once

// How the CPU back ends divide work among OpenMP threads.

#include <omp.h>

#include <algorithm>

#include "workloads/tensor.h"

namespace trainbench {

constexpr Index divide_up(Index count, Index unit) { return (count + unit - 1) / unit; }
constexpr Index round_up(Index count, Index unit) { return divide_up(count, unit) * unit; }

struct Range {
  Index begin = 0;
  Index end = 0;

  Index size() const { return end - begin; }
  bool empty() const { return end <= begin; }
  Range within(Range other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }

  // One of `parts` nearly equal pieces, cut at multiples of `unit` from the beginning.
  Range share(Index part, Index parts, Index unit = 1) const {
    const auto cut = [&](Index at) {
      return std::min(begin + divide_up(size(), unit) * at / parts * unit, end);
    };
    return {cut(part), cut(part + 1)};
  }
};

// Calls work(block) for the fewest nearly equal blocks of at most `limit` that cover the range.
template <class Work>
void for_each_block(Range range, Index limit, Work work) {
  const Index blocks = divide_up(range.size(), limit);
  for (Index block = 0; block < blocks; ++block) work(range.share(block, blocks));
}

// Waking a thread and waiting for it takes a few microseconds, so each must get several times that.
inline int threads_worth(double flops, int threads) {
  constexpr double least_flops_per_thread = 1e6;
  return static_cast<int>(std::clamp<double>(flops / least_flops_per_thread, 1, threads));
}

// Calls work(member) for each member of a team, always on the same thread. It must not throw.
template <class Work>
void run_team(int members, Work work) {
  // Not even a region of one: a library's own region inside it would get no thread pool.
  if (members == 1) return work(0);
#pragma omp parallel for num_threads(members) schedule(static, 1)
  for (int member = 0; member < members; ++member) work(member);
}

// While this lives, a library called outside any team uses at most so many threads.
class LibraryThreads {
 public:
  explicit LibraryThreads(int threads) { omp_set_num_threads(threads); }
  ~LibraryThreads() { omp_set_num_threads(previous_); }
  LibraryThreads(const LibraryThreads&) = delete;
  LibraryThreads& operator=(const LibraryThreads&) = delete;

 private:
  int previous_ = omp_get_max_threads();
};

}  // namespace trainbench
