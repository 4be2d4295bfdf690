#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace ulpscope {

/// Binary32 values, row by row.
struct Matrix {
  Matrix(std::size_t row_count, std::size_t column_count)
      : rows(row_count), columns(column_count), bits(rows * columns) {}

  std::uint32_t& at(std::size_t row, std::size_t column) { return bits[row * columns + column]; }
  std::uint32_t at(std::size_t row, std::size_t column) const {
    return bits[row * columns + column];
  }

  std::size_t rows;
  std::size_t columns;
  std::vector<std::uint32_t> bits;
};

/// A black box that multiplies matrices.
using Multiplier = std::function<Matrix(const Matrix& a, const Matrix& b)>;

}  // namespace ulpscope
