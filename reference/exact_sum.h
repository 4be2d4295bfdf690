#pragma once

#include <array>
#include <cstdint>

#include "reference/real.h"

namespace ulpscope {

/// A sum with no rounding at all, held in fixed point. It takes up to 2^30 values of binary64 or a
/// narrower format, or products of two.
class ExactSum {
 public:
  void add(const Real& value) { add_product(value, Real::scaled(false, 1)); }
  void add_product(const Real& a, const Real& b);

  /// The leading 128 bits and a sticky bit. Infinities and NaNs behave as in IEEE 754; a zero is
  /// positive.
  Real value() const;

 private:
  // Products lie in [2^-2148, 2^2048), and are added as 106-bit integers.
  static constexpr int digit_bits = 32;
  static constexpr int lowest_exponent = -2272;
  static constexpr int digit_count = 140;

  std::array<std::int64_t, digit_count> digits_{};  // Carries wait in the upper halves.
  int first_ = digit_count;
  int last_ = 0;
  std::array<bool, 2> infinite_{};  // By sign.
  bool invalid_ = false;
};

}  // namespace ulpscope
