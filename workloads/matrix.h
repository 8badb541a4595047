#pragma once

#include <vector>

#include "workloads/tensor.h"

namespace trainbench {

// Row-major float64, for the references.
struct Matrix {
  Index rows = 0;
  Index columns = 0;
  std::vector<double> data;

  Matrix() = default;
  Matrix(Index height, Index width) : rows(height), columns(width), data(height * width) {}
  Matrix(Index height, Index width, std::vector<double> values)
      : rows(height), columns(width), data(std::move(values)) {}

  double& operator()(Index row, Index column) { return data[row * columns + column]; }
  const double& operator()(Index row, Index column) const { return data[row * columns + column]; }
};

Matrix transposed(const Matrix& matrix);
// sum += left right
void add_product(const Matrix& left, const Matrix& right, Matrix& sum);
Matrix product(const Matrix& left, const Matrix& right);

}  // namespace trainbench
