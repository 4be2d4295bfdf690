#pragma once

#include "exponentials.h"

// erf and erfc.
namespace ulpscope {
namespace same {
namespace detail {

/// 2 a e^(-a^2) / sqrt(pi) times the sum of (2 a^2)^n / (1 3 5 ... (2 n + 1)), for |a| up to 4.
ULPSCOPE_SAME_RARE Pair erf_precisely(Number a) {
  const Pair square = exact_product(a, a);
  Pair sum = as_pair(1);
  for (int term = 100; term > 0; --term) {
    sum = sum * square / (as_number(term) + 0.5) + 1;
  }
  return sum * exp_precisely(-square) * two_over_root_pi() * a;
}

struct Erf {
  static constexpr int estimate_bits = 36;
  /// Up to 7/8, a polynomial whose rounded terms add 0.36 ULP. Then 1 - e^(log erfc), where erfc is
  /// below 0.22, so that its own error adds 0.4 ULP.
  static ULPSCOPE_SAME_INLINE Number binary64(Number x) {
    const Number a = magnitude(x);
    if (ULPSCOPE_SAME_SELDOM(is_tiny(a, -30))) {
      return times_constant(x, two_over_root_pi());
    }
    if (is_below(a, 0.875)) {
      const Pair ratio = erf_series(a * a);
      return fused(x, ratio.hi, x * ratio.lo);
    }
    if (!is_below(a, 6)) {
      return odd_extremes(x, 1);
    }
    return times_sign(1 - exponential(reduced_exponent(log_erfc(a - 0.875))), x);
  }
  static ULPSCOPE_SAME_INLINE bool covers(float x) {
    return has_size_between(x, small_float, large_float);
  }
  /// From 4 on it is that of erf(4), which rounds to 1 as they all do.
  static ULPSCOPE_SAME_INLINE Number estimate(Number x) {
    const Number near = chosen(is_below(x, 4), x, times_sign(4, x));
    return near * erf_short(fused(near, near, -8));
  }
  static ULPSCOPE_SAME_RARE Pair precise(Number x) { return erf_precisely(x); }
};

struct Erfc {
  static constexpr int estimate_bits = 36;
  /// erfc(a) = u e^(Q - a^2), where u = 1 / (a + 2) and Q is close to a line in u. Both Q and u are
  /// pairs, and the product is good to 0.3 ULP before its rounding.
  static ULPSCOPE_SAME_INLINE Number binary64(Number x) {
    const Number a = magnitude(x);
    if (ULPSCOPE_SAME_SELDOM(!is_below(a, 28) || (is_negative(x) && !is_below(a, 6)))) {
      if (is_nan(x)) {
        return not_a_number();
      }
      return is_negative(x) ? 2 : zero();
    }
    const Pair below = exact_sum(a, 2);
    const Number t = reciprocal(below.hi) - 0.25;
    const Number u = t + 0.25;  // This is exact, which t need not have been.
    const Number u_low = fused(-u, below.lo, fused(-u, below.hi, 1)) * u;
    const Pair q = erfc_exponent(t) * t;
    const Number q_low = fused(u_low, 2.5, q.lo) + erfc_exponent_at_two().hi;  // Q's slope is 2.5.
    const Exponent reduced = reduced_exponent(Pair{q.hi, q_low} - exact_product(a, a));
    const Pair product = expm1_plus(reduced.r, 1) * Pair{u, u_low};
    if (is_negative(x)) {
      const Number scale = -two_to(reduced.power);
      const Pair difference = plus_product(2, product.hi, scale);
      return difference.hi + fused(product.lo, scale, difference.lo);
    }
    return scaled(rounded(product), reduced.power);
  }
  static ULPSCOPE_SAME_INLINE bool covers(float x) { return has_size_below(x, 9); }
  static ULPSCOPE_SAME_INLINE Number estimate(Number x) {
    const Number factor = erfc_short(quick_reciprocal(magnitude(x) + 3.5));
    const Number of_size = factor * exp2_estimate(x * x, -log2_of_e().hi);
    return chosen(is_negative(x), 2 - of_size, of_size);
  }
  /// From 3 on, Laplace's continued fraction, whose 100 levels leave less than 2^-100.
  static ULPSCOPE_SAME_RARE Pair precise(Number x) {
    if (x < 3) {
      return -erf_precisely(x) + 1;
    }
    Pair below = as_pair(x);
    for (int level = 100; level > 0; --level) {
      below = as_pair(0.5 * as_number(level)) / below + x;
    }
    return exp_precisely(-exact_product(x, x)) * exactly_times(two_over_root_pi(), 0.5) / below;
  }
};

}  // namespace detail
}  // namespace same
}  // namespace ulpscope
