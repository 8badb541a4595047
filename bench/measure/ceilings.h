#pragma once

#include <map>
#include <vector>

#include "bench/measure/heat.h"

namespace trainbench {

// Sets the rows beside what the machine could do at the time.
class Ceilings {
 public:
  // The heat's row, with its share of the peak. Adds a finding if that share is impossible.
  static Result rated_row(const Lane& lane, const Heat& heat, std::vector<Finding>& findings);

  void add(const Heat& heat);
  Ceiling ceiling(int threads) const;

 private:
  struct Rates {
    std::string isa;
    std::vector<double> flops_per_second;
    std::vector<double> bytes_per_second;
  };

  std::map<int, Rates> by_threads_;
};

}  // namespace trainbench
