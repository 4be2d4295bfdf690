#pragma once

#include "binary32.h"
#include "coefficients.h"

// exp, exp2, exp10 and expm1. Each writes its result as 2^power e^r, with |r| at most ln(2) / 2.
namespace ulpscope {
namespace same {
namespace detail {

/// power ln(2) + r.hi + r.lo, where r.lo is below 2^-42.
struct Exponent {
  Pair r;
  int power;
};

/// The difference in r.hi is exact: it is a multiple of 2^-54 and below 1/2.
ULPSCOPE_SAME_INLINE Exponent reduced_exponent(Number x) {
  const Whole k = nearest_whole(x, log2_of_e().hi);
  return {{fused(k.number, -ln_of_2().hi, x), k.number * -ln_of_2().lo}, k.count};
}
ULPSCOPE_SAME_INLINE Exponent reduced_exponent(Pair x) {
  const Whole k = nearest_whole(x.hi, log2_of_e().hi);
  return {{fused(k.number, -ln_of_2().hi, x.hi), fused(k.number, -ln_of_2().lo, x.lo)}, k.count};
}

/// Below 0.96 ULP: 0.5 from the last sum, 0.25 from the one before, and 0.21 from the tail.
ULPSCOPE_SAME_INLINE Number exponential(Exponent x) {
  const Number r = rounded(x.r);
  return scaled(1 + (x.r.hi + fused(r * r, exp_tail(r), x.r.lo)), x.power);
}

/// e^r - 1 as a loose pair, to 2^-58. Only the terms from r^3 on are rounded.
ULPSCOPE_SAME_INLINE Pair expm1_near_zero(Pair r) {
  const Pair head = plus_product(r.hi, 0.5 * r.hi, r.hi);
  const Number tail = fused(r.hi * r.hi * r.hi, exp_cubic_tail(r.hi), head.lo);
  return {head.hi, tail + fused(r.lo, head.hi + tail, r.lo)};
}

/// e^r - 1 + addend as a loose pair, for an addend that is zero or at least 1/2 in size.
ULPSCOPE_SAME_INLINE Pair expm1_plus(Pair r, Number addend) {
  const Pair near = expm1_near_zero(r);
  const Pair sum = ordered_sum(addend, near.hi);
  return {sum.hi, sum.lo + near.lo};
}

/// What an exponential is for a NaN, or where it overflows or rounds to zero.
ULPSCOPE_SAME_INLINE Number beyond_range(Number x) {
  if (is_nan(x)) {
    return not_a_number();
  }
  return is_negative(x) ? zero() : infinite();
}

/// 2^(x factor), to 2^-39.
ULPSCOPE_SAME_INLINE Number exp2_estimate(Number x, Number factor) {
  const Whole k = nearest_whole(x, factor);
  return shifted_by(exp2_short(fused(x, factor, -k.number)), k.count);
}

/// 2^(x factor) - 1, to 2^-37.
ULPSCOPE_SAME_INLINE Number exp2m1_estimate(Number x, Number factor) {
  const Whole k = nearest_whole(x, factor);
  const Number r = fused(x, factor, -k.number);
  const Number scale = two_to(k.count);
  return fused(exp2m1_short(r), r * scale, scale - 1);
}

/// For |x| below 200, to 2^-96. The 24 terms of Taylor's series leave less than 2^-115.
ULPSCOPE_SAME_RARE Pair exp_precisely(Pair x, bool less_one = false) {
  const Whole k = nearest_whole(x.hi, log2_of_e().hi);
  const Pair r = x - ln_of_2() * k.number;
  Pair sum = as_pair(1);
  for (int term = 24; term > 1; --term) {
    sum = sum * r / as_number(term) + 1;
  }
  const Number scale = two_to(k.count);
  return exactly_times(sum * r, scale) + exact_sum(scale, less_one ? -1.0 : 0.0);
}
ULPSCOPE_SAME_INLINE Pair expm1_precisely(Number x) { return exp_precisely(as_pair(x), true); }

struct Exp {
  static constexpr int estimate_bits = 39;
  static ULPSCOPE_SAME_INLINE Number binary64(Number x) {
    if (ULPSCOPE_SAME_SELDOM(!is_below(x, 750))) {
      return beyond_range(x);
    }
    return exponential(reduced_exponent(x));
  }
  static ULPSCOPE_SAME_INLINE bool covers(float x) { return has_size_below(x, 87); }
  static ULPSCOPE_SAME_INLINE Number estimate(Number x) { return exp2_estimate(x, log2_of_e().hi); }
  static ULPSCOPE_SAME_RARE Pair precise(Number x) { return exp_precisely(as_pair(x)); }
};

struct Exp2 {
  static constexpr int estimate_bits = 39;
  static ULPSCOPE_SAME_INLINE Number binary64(Number x) {
    if (ULPSCOPE_SAME_SELDOM(!is_below(x, 1100))) {
      return beyond_range(x);
    }
    const Whole k = nearest_whole(x, 1);
    return exponential({ln_of_2() * (x - k.number), k.count});
  }
  static ULPSCOPE_SAME_INLINE bool covers(float x) { return has_size_below(x, 125); }
  static ULPSCOPE_SAME_INLINE Number estimate(Number x) { return exp2_estimate(x, 1); }
  static ULPSCOPE_SAME_RARE Pair precise(Number x) { return exp_precisely(ln_of_2() * x); }
};

struct Exp10 {
  static constexpr int estimate_bits = 39;
  static ULPSCOPE_SAME_INLINE Number binary64(Number x) {
    if (ULPSCOPE_SAME_SELDOM(!is_below(x, 330))) {
      return beyond_range(x);
    }
    return exponential(reduced_exponent(ln_of_10() * x));
  }
  static ULPSCOPE_SAME_INLINE bool covers(float x) { return has_size_below(x, 37.5F); }
  static ULPSCOPE_SAME_INLINE Number estimate(Number x) {
    return exp2_estimate(x, log2_of_10().hi);
  }
  static ULPSCOPE_SAME_RARE Pair precise(Number x) { return exp_precisely(ln_of_10() * x); }
};

struct Expm1 {
  static constexpr int estimate_bits = 37;
  /// 2^power (e^r - 1 + (1 - 2^-power)).
  static ULPSCOPE_SAME_INLINE Number binary64(Number x) {
    if (ULPSCOPE_SAME_SELDOM(!is_in_binades(magnitude(x), -54, 5))) {
      return far_or_tiny(x);
    }
    const Exponent reduced = reduced_exponent(x);
    return shifted_by(rounded(expm1_plus(reduced.r, 1 - two_to(-reduced.power))), reduced.power);
  }
  static ULPSCOPE_SAME_INLINE Number far_or_tiny(Number x) {
    if (is_tiny(x, -54)) {
      return x;
    }
    if (!is_below(x, 750)) {
      return is_negative(x) && !is_nan(x) ? -1 : beyond_range(x);
    }
    const Exponent reduced = reduced_exponent(x);
    const Pair power = expm1_plus(reduced.r, 1);
    if (is_negative(x)) {
      return scaled(rounded(power), reduced.power) - 1;
    }
    const Number one = two_to(reduced.power < 200 ? -reduced.power : -200);
    return scaled(power.hi + (power.lo - one), reduced.power);
  }
  static ULPSCOPE_SAME_INLINE bool covers(float x) { return has_size_between(x, small_float, 88); }
  static ULPSCOPE_SAME_INLINE Number estimate(Number x) {
    return exp2m1_estimate(x, log2_of_e().hi);
  }
  static ULPSCOPE_SAME_RARE Pair precise(Number x) { return expm1_precisely(x); }
};

}  // namespace detail
}  // namespace same
}  // namespace ulpscope
