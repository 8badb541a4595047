#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "workloads/tensor.h"

namespace trainbench {

struct RankPlace {
  int rank = 0;
  int count = 1;
  int local_rank = 0;  // among the ranks of its host
  int local_count = 1;
};

// The processes that work on a case together. All of them must make the same calls in one order.
class Ranks {
 public:
  virtual ~Ranks() = default;

  virtual RankPlace place() const = 0;
  // Every rank's `sums` gets the sum of all ranks' `values`. The two may be one array.
  virtual void sum(const float* values, float* sums, Index count) = 0;
  // Every rank's bytes, by rank.
  virtual std::vector<std::string> gather(const std::string& bytes) = 0;
  virtual void barrier() = 0;
};

class OneRank final : public Ranks {
 public:
  RankPlace place() const override { return {}; }
  void sum(const float* values, float* sums, Index count) override {
    if (values != sums) std::copy_n(values, count, sums);
  }
  std::vector<std::string> gather(const std::string& bytes) override { return {bytes}; }
  void barrier() override {}
};

inline Ranks& one_rank() {
  static OneRank alone;
  return alone;
}

}  // namespace trainbench
