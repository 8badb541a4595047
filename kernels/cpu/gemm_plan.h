#pragma once

#include "kernels/backend.h"
#include "kernels/cpu/buffer.h"

namespace trainbench {

// The matrices of a GEMM case in host memory. A back end adds run() and facts().
class CpuGemmPlan : public Plan {
 public:
  void poison_outputs() override { poison(c); }
  Tensors outputs() override { return {{"c", to_tensor({gemm.m, gemm.n}, c.data())}}; }

 protected:
  CpuGemmPlan(const Gemm& problem, const Tensors& inputs)
      : gemm(problem),
        a(to_buffer(inputs.at("a").data)),
        b(to_buffer(inputs.at("b").data)),
        c(problem.m * problem.n) {}

  Gemm gemm;
  Buffer a;
  Buffer b;
  Buffer c;
};

}  // namespace trainbench
