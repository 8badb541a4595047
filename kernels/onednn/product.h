#pragma once

#include <optional>

#include "kernels/onednn/step.h"

namespace trainbench::onednn {

// oneDNN's ways to multiply matrices. Which is quickest depends on the shape, CPU and version.
enum class Way { sgemm, matmul, packed_matmul };

// What c holds before op(a) op(b) is added to it.
enum class Start { zero, bias, c };

struct ProductSpec {
  Gemm gemm;
  Math math = Math::f32;
  Start start = Start::zero;
};

// `a` and `b` are of the math's type.
struct Operands {
  const void* a = nullptr;
  const void* b = nullptr;
  float* c = nullptr;
  const float* bias = nullptr;
};

class Product {
 public:
  Product(Queue& queue, const ProductSpec& spec, Way way);

  void run(const Operands& operands);

  std::string kernel() const;
  bool is_reference() const { return matmul_ && matmul_->is_reference(); }
  bool packs() const { return pack_.has_value(); }

 private:
  void run_sgemm(const Operands& operands) const;

  ProductSpec spec_;
  std::optional<Step> pack_;  // of `b`, in every run: in training it is new each time
  std::optional<Step> matmul_;
};

// Tries the ways out on these operands, with the current OpenMP thread count.
Way fastest_way(const ProductSpec& spec, const Operands& operands);

}  // namespace trainbench::onednn
