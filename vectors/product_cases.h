#pragma once

#include <span>

#include "vectors/sampler.h"

namespace ulpscope {

/// The 16 + 16 operands of dot case `index`.
void draw_dot(std::uint64_t seed, std::uint64_t index, std::span<Real> operands);

/// The row and the column that make element `index` of a sequence of 16 x 8 products.
void draw_matmul_element(std::uint64_t seed, std::uint64_t index, std::span<Real> operands);

}  // namespace ulpscope
