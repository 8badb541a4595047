#pragma once

#include "kernels/cpu/vectorised.h"
#include "workloads/tensor.h"

namespace trainbench {

// Calls work(i) for each i below `count`, a vector at a time: no call may read what another writes.
template <class Work>
void for_each_element(Index count, Work work) {
  vectorised([=] {
#pragma omp simd
    for (Index i = 0; i < count; ++i) work(i);
  });
}

}  // namespace trainbench
