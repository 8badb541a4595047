#include "kernels/eigen/multiply.h"

#include <Eigen/Core>

namespace trainbench::eigen {
namespace {

template <int Order>
using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Order>;
template <class Plain>
using Strided = Eigen::Map<Plain, Eigen::Unaligned, Eigen::OuterStride<>>;

// A transposed row-major matrix is a column-major one.
template <class Use>
void with_map(const Operand& operand, Use use) {
  const Eigen::OuterStride<> stride(operand.stride);
  if (operand.transposed) {
    use(Strided<const Matrix<Eigen::ColMajor>>(operand.data, operand.rows, operand.columns,
                                               stride));
  } else {
    use(Strided<const Matrix<Eigen::RowMajor>>(operand.data, operand.rows, operand.columns,
                                               stride));
  }
}

}  // namespace

void multiply(const Operand& left, const Operand& right, const Destination& result) {
  Strided<Matrix<Eigen::RowMajor>> sums(result.data, left.rows, right.columns,
                                        Eigen::OuterStride<>(result.stride));
  // Eigen's own assignment of a product does just this, in a second copy of the code.
  if (!result.accumulate) sums.setZero();
  with_map(left, [&](const auto& a) {
    with_map(right, [&](const auto& b) { sums.noalias() += a * b; });
  });
}

}  // namespace trainbench::eigen
