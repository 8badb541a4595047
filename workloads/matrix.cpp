#include "workloads/matrix.h"

#include <algorithm>
#include <array>

// The reference runs before any timing, so its speed is the user's waiting time.
#if defined(__x86_64__) && defined(__ELF__)  // clones are chosen by the loader
#define TRAINBENCH_FMA_IF_PRESENT __attribute__((target_clones("fma", "default")))
#else
#define TRAINBENCH_FMA_IF_PRESENT
#endif

namespace trainbench {
namespace {

constexpr Index tile_rows = 4;
constexpr Index tile_columns = 12;
using Tile = std::array<std::array<double, tile_columns>, tile_rows>;

// `panel` is [depth, tile_columns].
TRAINBENCH_FMA_IF_PRESENT Tile tile_product(const std::array<const double*, tile_rows>& rows,
                                            const double* panel, Index depth) {
  Tile tile{};
  for (Index step = 0; step < depth; ++step, panel += tile_columns) {
#pragma GCC unroll 4
    for (Index i = 0; i < tile_rows; ++i) {
#pragma GCC unroll 12
      for (Index j = 0; j < tile_columns; ++j) tile[i][j] += rows[i][step] * panel[j];
    }
  }
  return tile;
}

}  // namespace

Matrix transposed(const Matrix& matrix) {
  constexpr Index band = 8;
  Matrix result(matrix.columns, matrix.rows);
  for (Index top = 0; top < matrix.rows; top += band) {
    const Index bottom = std::min(top + band, matrix.rows);
    for (Index column = 0; column < matrix.columns; ++column) {
      for (Index row = top; row < bottom; ++row) result(column, row) = matrix(row, column);
    }
  }
  return result;
}

void add_product(const Matrix& left, const Matrix& right, Matrix& sum) {
  Matrix panel(right.rows, tile_columns);
  for (Index first = 0; first < right.columns; first += tile_columns) {
    const Index width = std::min(tile_columns, right.columns - first);
    for (Index row = 0; row < right.rows; ++row) {
      std::copy_n(&right(row, first), width, &panel(row, 0));
    }
    for (Index top = 0; top < left.rows; top += tile_rows) {
      const Index height = std::min(tile_rows, left.rows - top);
      std::array<const double*, tile_rows> rows{};
      for (Index i = 0; i < tile_rows; ++i) rows[i] = &left(top + std::min(i, height - 1), 0);
      const Tile tile = tile_product(rows, panel.data.data(), right.rows);
      for (Index i = 0; i < height; ++i) {
        for (Index j = 0; j < width; ++j) sum(top + i, first + j) += tile[i][j];
      }
    }
  }
}

Matrix product(const Matrix& left, const Matrix& right) {
  Matrix result(left.rows, right.columns);
  add_product(left, right, result);
  return result;
}

}  // namespace trainbench
