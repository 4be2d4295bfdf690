#pragma once

#include "exponentials.h"
#include "logarithms.h"

namespace ulpscope {
namespace same {
namespace detail {

struct Pow {
  static constexpr int estimate_bits = 37;
  /// e^(y log|x|). The product is at most 745, so the logarithm's 2^-64 adds at most 0.37 ULP.
  static ULPSCOPE_SAME_INLINE Number binary64(Number x, Number y) {
    // Compilers make x * x and 1 / x of these two, so they are given the same results.
    if (ULPSCOPE_SAME_SELDOM(is_same(y, 2) || is_same(y, -1)) && is_finite(x) && !is_zero(x)) {
      const Split parts = split(x);
      return is_negative(y) ? scaled(reciprocal(parts.fraction), -parts.power)
                            : scaled(parts.fraction * parts.fraction, 2 * parts.power);
    }
    bool negative = false;
    if (ULPSCOPE_SAME_SELDOM(!is_positive_and_normal(x) ||
                             !is_in_binades(magnitude(y), -1022, 64))) {
      const Parity parity = parity_of(y);
      negative = is_negative(x) && parity == Parity::odd;
      if (is_zero(x) || !is_finite(x) || is_zero(y) || !is_tiny(y, 64)) {
        return negated_if(negative && !is_nan(x), special(x, y));
      }
      if (is_negative(x) && parity == Parity::fractional) {
        return not_a_number();
      }
      x = magnitude(x);
    }
    const Pair product = fine_logarithm(any_around_one(x)) * y;
    if (ULPSCOPE_SAME_SELDOM(!is_below(product.hi, 750))) {
      return negated_if(negative, beyond_range(product.hi));
    }
    const Exponent reduced = reduced_exponent(product);
    return negated_if(negative, scaled(rounded(expm1_plus(reduced.r, 1)), reduced.power));
  }

  /// Where x is zero or not finite, or y is zero or too large for any result but 0, 1 or infinity.
  static ULPSCOPE_SAME_INLINE Number special(Number x, Number y) {
    if (is_zero(y) || is_same(x, 1)) {
      return 1;
    }
    if (is_nan(x) || is_nan(y)) {
      return not_a_number();
    }
    if (is_same(x, -1)) {
      return 1;
    }
    return is_below(x, 1) == is_negative(y) ? infinite() : zero();
  }

  static ULPSCOPE_SAME_INLINE bool covers(float x, float y) {
    return Log::covers(x) && has_size_below(y, large_float);
  }
  /// The exponent is at most 125, so the logarithm's 2^-44 becomes at most 2^-37.5.
  static ULPSCOPE_SAME_INLINE Number estimate(Number x, Number y) {
    const Number log2_of_x = fine_log2_estimate(x);
    return is_below(log2_of_x * y, 125) ? exp2_estimate(log2_of_x, y) : undecided();
  }
  static ULPSCOPE_SAME_RARE Pair precise(Number x, Number y) {
    return exp_precisely(log_precisely(as_pair(magnitude(x))) * y);
  }
};

}  // namespace detail
}  // namespace same
}  // namespace ulpscope
