#pragma once

#include "exponentials.h"
#include "logarithms.h"

// sinh, cosh and tanh, and their inverses.
namespace ulpscope {
namespace same {
namespace detail {

/// (e^a + sign e^-a) / 2 for a below 712. With a = power ln(2) + r and q = sign 4^-power, that is
/// 2^(power - 1) ((1 + q) cosh(r) + (1 - q) sinh(r)), whose terms 1 and r are added without loss.
/// The worst case is sinh near 0.35, where the rounded terms add 0.33 ULP to the last rounding.
ULPSCOPE_SAME_INLINE Number hyperbolic_sum(Number a, bool subtract) {
  const Exponent reduced = reduced_exponent(a);
  const Pair r = tidied(reduced.r);
  const Number q = negated_if(subtract, two_to(reduced.power < 60 ? -2 * reduced.power : -120));
  const Pair of_cosh = ordered_sum(1, q);
  const Number of_sinh = 1 - q;
  const Number square = r.hi * r.hi;
  const Pair head = plus_product(of_cosh.hi, of_sinh, r.hi);
  const Number lost = fused(of_cosh.lo, 1 - r.hi, head.lo);
  const Number small = fused(r.lo, fused(of_cosh.hi, r.hi, of_sinh), lost);
  const Number tails = fused(of_cosh.hi, cosh_tail(square), of_sinh * r.hi * sinh_tail(square));
  return scaled(head.hi + fused(square, tails, small), reduced.power - 1);
}

struct Sinh {
  static constexpr int estimate_bits = 37;
  static ULPSCOPE_SAME_INLINE Number binary64(Number x) {
    if (ULPSCOPE_SAME_SELDOM(is_tiny(x, -27) || !is_below(x, 712))) {
      return odd_extremes(x, infinite());
    }
    return times_sign(hyperbolic_sum(magnitude(x), true), x);
  }
  static ULPSCOPE_SAME_INLINE bool covers(float x) { return has_size_between(x, small_float, 88); }
  static ULPSCOPE_SAME_INLINE Number estimate(Number x) {
    const Number less_one = exp2m1_estimate(magnitude(x), log2_of_e().hi);
    return times_sign(less_one * (quick_reciprocal(fused(2, less_one, 2)) + 0.5), x);
  }
  static ULPSCOPE_SAME_RARE Pair precise(Number x) {
    return exactly_times(expm1_precisely(x) - expm1_precisely(-x), 0.5);
  }
};

struct Cosh {
  static constexpr int estimate_bits = 39;
  static ULPSCOPE_SAME_INLINE Number binary64(Number x) {
    if (ULPSCOPE_SAME_SELDOM(!is_below(x, 712))) {
      return beyond_range(magnitude(x));
    }
    return hyperbolic_sum(magnitude(x), false);
  }
  static ULPSCOPE_SAME_INLINE bool covers(float x) { return Exp::covers(x); }
  static ULPSCOPE_SAME_INLINE Number estimate(Number x) {
    const Number power = Exp::estimate(x);
    return shifted_by(power + quick_reciprocal(power), -1);
  }
  static ULPSCOPE_SAME_RARE Pair precise(Number x) {
    return exactly_times(Exp::precise(x) + Exp::precise(-x), 0.5);
  }
};

struct Tanh {
  static constexpr int estimate_bits = 37;
  /// (e^2a - 1) / (e^2a + 1), with both divided by 2^power.
  static ULPSCOPE_SAME_INLINE Number binary64(Number x) {
    if (ULPSCOPE_SAME_SELDOM(!is_in_binades(magnitude(x), -27, 5))) {
      return odd_extremes(x, 1);
    }
    const Exponent reduced = reduced_exponent(shifted_by(magnitude(x), 1));
    const Pair above = tidied(expm1_plus(reduced.r, 1 - two_to(-reduced.power)));
    const Pair below = exact_sum(above.hi, two_to(1 - reduced.power));
    return times_sign(rounded(above / Pair{below.hi, below.lo + above.lo}), x);
  }
  static ULPSCOPE_SAME_INLINE bool covers(float x) { return has_size_between(x, small_float, 300); }
  static ULPSCOPE_SAME_INLINE Number estimate(Number x) {
    const Number less_one = exp2m1_estimate(x, 2 * log2_of_e().hi.value);
    return less_one * quick_reciprocal(less_one + 2);
  }
  static ULPSCOPE_SAME_RARE Pair precise(Number x) {
    const Pair less_one = expm1_precisely(x + x);
    return less_one / (less_one + 2);
  }
};

/// log(2 a), which both asinh(a) and acosh(a) are to 2^-62 from 2^30 on.
ULPSCOPE_SAME_INLINE Number log_of_twice(Number a) {
  if (!is_finite(a)) {
    return special_logarithm(a);
  }
  const Split parts = around_one(a);
  return rounded(logarithm(Split{parts.fraction, parts.power + 1}));
}

/// a + sqrt(a^2 + addend).
ULPSCOPE_SAME_INLINE Pair plus_root(Number a, Number addend) {
  const Pair side = root(exact_product(a, a) + addend);
  const Pair sum = is_negative(addend) ? ordered_sum(a, side.hi) : ordered_sum(side.hi, a);
  return {sum.hi, sum.lo + side.lo};
}

/// The logarithm of a number near 1 keeps an absolute error of 2^-50, so estimates start here.
constexpr float least_for_log_estimate = 2.5e-4F;

struct Asinh {
  static constexpr int estimate_bits = 36;
  static ULPSCOPE_SAME_INLINE Number binary64(Number x) {
    const Number a = magnitude(x);
    if (ULPSCOPE_SAME_SELDOM(!is_in_binades(a, -27, 30))) {
      return odd_extremes(x, is_below(a, 1) ? a : log_of_twice(a));
    }
    return times_sign(rounded(logarithm(plus_root(a, 1))), x);
  }
  static ULPSCOPE_SAME_INLINE bool covers(float x) {
    return has_size_between(x, least_for_log_estimate, large_float);
  }
  static ULPSCOPE_SAME_INLINE Number estimate(Number x) {
    return times_sign(log_estimate(magnitude(x) + quick_root(fused(x, x, 1))), x);
  }
  static ULPSCOPE_SAME_RARE Pair precise(Number x) {
    return log_precisely(plus_root(magnitude(x), 1));
  }
};

struct Acosh {
  static constexpr int estimate_bits = 36;
  static ULPSCOPE_SAME_INLINE Number binary64(Number x) {
    if (ULPSCOPE_SAME_SELDOM(!is_in_binades(x, 0, 30) || is_same(x, 1))) {
      if (is_negative(x) || is_below(x, 1)) {
        return not_a_number();
      }
      return is_same(x, 1) ? zero() : log_of_twice(x);
    }
    return rounded(logarithm(plus_root(x, -1)));
  }
  static ULPSCOPE_SAME_INLINE bool covers(float x) {
    return is_between(x, 1.0000001F, large_float);
  }
  static ULPSCOPE_SAME_INLINE Number estimate(Number x) {
    return log_estimate(x + quick_root(fused(x, x, -1)));
  }
  static ULPSCOPE_SAME_RARE Pair precise(Number x) { return log_precisely(plus_root(x, -1)); }
};

struct Atanh {
  static constexpr int estimate_bits = 36;
  static ULPSCOPE_SAME_INLINE Pair ratio(Number a) {
    return ordered_sum(1, a) / ordered_sum(1, -a);
  }
  static ULPSCOPE_SAME_INLINE Number binary64(Number x) {
    const Number a = magnitude(x);
    if (ULPSCOPE_SAME_SELDOM(!is_in_binades(a, -27, 0))) {
      return is_below(a, 1) || is_same(a, 1) ? odd_extremes(x, infinite()) : not_a_number();
    }
    return times_sign(shifted_by(rounded(logarithm(ratio(a))), -1), x);
  }
  static ULPSCOPE_SAME_INLINE bool covers(float x) {
    return has_size_between(x, least_for_log_estimate, 1);
  }
  static ULPSCOPE_SAME_INLINE Number estimate(Number x) {
    return shifted_by(log_estimate((1 + x) * quick_reciprocal(1 - x)), -1);
  }
  static ULPSCOPE_SAME_RARE Pair precise(Number x) {
    return exactly_times(log_precisely(ratio(x)), 0.5);
  }
};

}  // namespace detail
}  // namespace same
}  // namespace ulpscope
