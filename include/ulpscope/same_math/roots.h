#pragma once

#include "binary32.h"
#include "coefficients.h"

// rsqrt, cbrt and hypot.
namespace ulpscope {
namespace same {
namespace detail {

struct Rsqrt {
  static constexpr int estimate_bits = 44;
  /// The root halves the reciprocal's relative error, which leaves less than 0.86 ULP in all.
  static ULPSCOPE_SAME_INLINE Number binary64(Number x) {
    int power = 0;
    if (ULPSCOPE_SAME_SELDOM(!is_in_binades(x, -1000, 1000))) {
      if (is_zero(x)) {
        return times_sign(infinite(), x);
      }
      if (is_negative(x) || !is_finite(x)) {
        return is_same(x, infinite()) ? zero() : not_a_number();
      }
      const Split parts = split(x);
      power = parts.power / 2;
      x = shifted_by(parts.fraction, parts.power - 2 * power);
    }
    return shifted_by(root(reciprocal(x)), -power);
  }
  static ULPSCOPE_SAME_INLINE bool covers(float x) {
    return is_between(x, small_float, large_float);
  }
  static ULPSCOPE_SAME_INLINE Number estimate(Number x) { return quick_reciprocal_root(x); }
  static ULPSCOPE_SAME_RARE Pair precise(Number x) { return as_pair(1) / root(as_pair(x)); }
};

struct Cbrt {
  static constexpr int estimate_bits = 38;
  /// |x|^(-2/3), to 2^-37. A third of the bits, negated, give y within 3.5% of |x|^(-1/3), and then
  /// the result is y^2 (1 - h)^(-2/3), where h = 1 - |x| y^3.
  static ULPSCOPE_SAME_INLINE Number inverse_square(Number x) {
    const Number y = from_high(0x553ef0fe - magnitude_high(x) / 3);
    const Number square = y * y;
    return square * cbrt_correction(fused(-(magnitude(x) * y), square, 1));
  }
  /// A step of Newton's method makes that 2^-71.
  static ULPSCOPE_SAME_INLINE Pair refined(Number x) {
    const Number inverse = inverse_square(x);
    const Number near = x * inverse;
    const Pair square = exact_product(near, near);
    return {near, fused(-square.lo, near, fused(-square.hi, near, x)) * (inverse * (1.0 / 3))};
  }
  static ULPSCOPE_SAME_INLINE Number binary64(Number x) {
    int power = 0;
    if (ULPSCOPE_SAME_SELDOM(!is_in_binades(magnitude(x), -900, 900))) {
      if (is_zero(x) || !is_finite(x)) {
        return odd_extremes(x, infinite());
      }
      const Split parts = split(x);
      power = parts.power / 3;
      x = shifted_by(parts.fraction, parts.power - 3 * power);
    }
    return shifted_by(rounded(refined(x)), power);
  }
  static ULPSCOPE_SAME_INLINE bool covers(float x) {
    return has_size_between(x, small_float, large_float);
  }
  static ULPSCOPE_SAME_INLINE Number estimate(Number x) { return x * inverse_square(x); }
  static ULPSCOPE_SAME_RARE Pair precise(Number x) { return refined(x); }
};

struct Hypot {
  static constexpr int estimate_bits = 44;
  static ULPSCOPE_SAME_INLINE Pair sum_of_squares(Number x, Number y) {
    const Pair of_x = exact_product(x, x);
    const Pair of_y = exact_product(y, y);
    const Pair sum = exact_sum(of_x.hi, of_y.hi);
    return {sum.hi, sum.lo + (of_x.lo + of_y.lo)};
  }
  /// The root's correction is at most 1.2 ULP and is known to 6%, so the error is below 0.58 ULP.
  static ULPSCOPE_SAME_INLINE Number binary64(Number x, Number y) {
    int power = 0;
    if (ULPSCOPE_SAME_SELDOM(!is_in_binades(magnitude(x), -250, 250) ||
                             !is_in_binades(magnitude(y), -250, 250))) {
      if (magnitude_bits(x) == infinity_bits || magnitude_bits(y) == infinity_bits) {
        return infinite();
      }
      if (is_nan(x) || is_nan(y)) {
        return not_a_number();
      }
      if (is_zero(x) || is_zero(y)) {
        return from_bits(magnitude_bits(x) | magnitude_bits(y));
      }
      const Split of_x = split(x);
      const Split of_y = split(y);
      power = of_x.power < of_y.power ? of_y.power : of_x.power;
      x = shifted_by(of_x.fraction, limited(of_x.power - power, 200));
      y = shifted_by(of_y.fraction, limited(of_y.power - power, 200));
    }
    const Pair sum = sum_of_squares(x, y);
    const Number near = root(sum.hi);
    const Number lost = fused(-near, near, sum.hi) + sum.lo;
    return scaled(fused(lost, crude_reciprocal(shifted_by(near, 1)), near), power);
  }
  static ULPSCOPE_SAME_INLINE bool covers(float x, float y) {
    return has_size_between(x, small_float, large_float) &&
           has_size_between(y, small_float, large_float);
  }
  static ULPSCOPE_SAME_INLINE Number estimate(Number x, Number y) {
    return quick_root(fused(x, x, y * y));
  }
  /// A hypotenuse that is not a tie is at least 2^-76 from one, so every result is correctly
  /// rounded.
  static ULPSCOPE_SAME_RARE Pair precise(Number x, Number y) { return root(sum_of_squares(x, y)); }
};

}  // namespace detail
}  // namespace same
}  // namespace ulpscope
