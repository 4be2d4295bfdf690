#pragma once

#include <span>
#include <string_view>

#include "reference/real.h"

namespace ulpscope {

/// How one generation's tensor cores add up products into binary32.
struct TensorCore {
  std::string_view capabilities;
  const Format* input;
  std::size_t block;   // Products added in one step.
  int aligned_bits;    // Fraction bits that survive alignment to the largest exponent.
  int exponent_floor;  // The least exponent that they are aligned to.
};

std::span<const TensorCore> known_tensor_cores();

/// c + sum of a[i] b[i] as binary32 bits. The operands are values of `core.input`.
Bits tensor_dot(const TensorCore& core, std::span<const Real> a, std::span<const Real> b, Real c);

}  // namespace ulpscope
