#pragma once

#include "binary32.h"
#include "coefficients.h"

// log, log2, log10 and log1p. With x = 2^power m and m within a factor of sqrt(2) of 1,
// log(m) = 2 atanh(u / 2) = u + u^3 / 12 + ..., where u = 2 (m - 1) / (m + 1) is at most 0.344.
namespace ulpscope {
namespace same {
namespace detail {

/// Of a positive, normal number.
ULPSCOPE_SAME_INLINE Split around_one(Number x) {
  const int power = static_cast<int>(high_of(x) - 0x3fe6a09e) >> 20;
  return {shifted_by(x, -power), power};
}

ULPSCOPE_SAME_INLINE bool is_positive_and_normal(Number x) { return is_in_binades(x, -1022, 1024); }

/// Of any finite number above zero.
ULPSCOPE_SAME_INLINE Split any_around_one(Number x) {
  int offset = 0;
  if (ULPSCOPE_SAME_SELDOM(!is_positive_and_normal(x))) {
    const Split parts = split(x);
    x = parts.fraction;
    offset = parts.power;
  }
  const Split parts = around_one(x);
  return {parts.fraction, parts.power + offset};
}

/// u, to 2^-103.
ULPSCOPE_SAME_INLINE Pair log_argument(Number m) {
  const Number f = m - 1;
  const Number half = 0.5 * f;
  const Number inverse = reciprocal(half + 1);
  const Number u = f * inverse;
  return {u, fused(-u, half, f - u) * inverse};
}

/// log(m) as a loose pair, to 2^-56.5 of its size. The rounded terms are under 1% of it.
ULPSCOPE_SAME_INLINE Pair log_near_one(Number m) {
  const Pair u = log_argument(m);
  const Number square = u.hi * u.hi;
  return {u.hi, fused(square * u.hi, log_tail(square), u.lo)};
}

ULPSCOPE_SAME_INLINE Pair logarithm(Split x) {
  return multiple_plus(as_number(x.power), ln_of_2(), log_near_one(x.fraction));
}

/// Of a tidy pair between 2^-1000 and 2^1000. Its low part adds lo / hi, with 1 / m about e^-u.
ULPSCOPE_SAME_INLINE Pair logarithm(Pair x) {
  const Split parts = around_one(x.hi);
  const Pair near = log_near_one(parts.fraction);
  const Number inverse = fused(fused(0.5, near.hi, -1), near.hi, 1);
  return multiple_plus(as_number(parts.power), ln_of_2(),
                       {near.hi, fused(x.lo * two_to(-parts.power), inverse, near.lo)});
}

/// A tidy pair good to 2^-64 of its size, for a logarithm that will be multiplied up. The term u^3
/// is a pair too. The low parts of u and of its square enter by the series' derivatives.
ULPSCOPE_SAME_INLINE Pair fine_logarithm(Split x) {
  const Pair u = log_argument(x.fraction);
  const Pair square = exact_product(u.hi, u.hi);
  const Pair series = log_fine_tail(square.hi);
  const Pair tail = square * u.hi * Pair{series.hi, fused(square.lo, 0.0125, series.lo)};
  const Pair sum = ordered_sum(u.hi, tail.hi);
  const Number low = fused(u.lo, horner(square.hi, 1, 0.25, 0.0625), tail.lo);
  return tidied(multiple_plus(as_number(x.power), ln_of_2(), {sum.hi, sum.lo + low}));
}

ULPSCOPE_SAME_INLINE bool has_logarithm(Number x) {
  return !ULPSCOPE_SAME_SELDOM(!is_positive_and_normal(x)) ||
         (is_finite(x) && !is_negative(x) && !is_zero(x));
}

ULPSCOPE_SAME_INLINE Number special_logarithm(Number x) {
  if (is_zero(x)) {
    return -infinite();
  }
  return is_same(x, infinite()) ? x : not_a_number();
}

/// To 2^-37.
ULPSCOPE_SAME_INLINE Number log_estimate(Number x) {
  const Split parts = around_one(x);
  const Number s = (parts.fraction - 1) * quick_reciprocal(parts.fraction + 1);
  return fused(as_number(parts.power), ln_of_2().hi, s * log_short(s * s));
}

/// To 2^-44.
ULPSCOPE_SAME_INLINE Number fine_log2_estimate(Number x) {
  const Split parts = around_one(x);
  const Number s = (parts.fraction - 1) * quick_reciprocal(parts.fraction + 1);
  return fused(s, log2_short(s * s), as_number(parts.power));
}

/// 1 + z / 3 + z^2 / 5 + ..., which is atanh(t) / t for z = t^2, and atan(t) / t for z = -t^2.
ULPSCOPE_SAME_RARE Pair odd_series_precisely(Pair z, int terms) {
  Pair sum = as_pair(0);
  for (int term = terms - 1; term >= 0; --term) {
    sum = sum * z + as_pair(1) / as_number(2 * term + 1);
  }
  return sum;
}

/// Of a tidy pair, to 2^-101.
ULPSCOPE_SAME_RARE Pair log_precisely(Pair x) {
  const int power = around_one(x.hi).power;
  const Pair m = exactly_times(x, two_to(-power));
  const Pair s = (m - 1) / (m + 1);
  return ln_of_2() * as_number(power) + exactly_times(s * odd_series_precisely(s * s, 21), 2);
}

struct Log {
  static constexpr int estimate_bits = 37;
  static ULPSCOPE_SAME_INLINE Number binary64(Number x) {
    return has_logarithm(x) ? rounded(logarithm(any_around_one(x))) : special_logarithm(x);
  }
  static ULPSCOPE_SAME_INLINE bool covers(float x) {
    return is_between(x, small_float, large_float);
  }
  static ULPSCOPE_SAME_INLINE Number estimate(Number x) { return log_estimate(x); }
  static ULPSCOPE_SAME_RARE Pair precise(Number x) { return log_precisely(as_pair(x)); }
};

ULPSCOPE_SAME_INLINE Number log_in_base(Number x, Pair of_two, Pair of_e) {
  if (!has_logarithm(x)) {
    return special_logarithm(x);
  }
  const Split parts = any_around_one(x);
  return rounded(
      multiple_plus(as_number(parts.power), of_two, log_near_one(parts.fraction) * of_e));
}

struct Log2 : Log {
  static constexpr int estimate_bits = 44;
  static ULPSCOPE_SAME_INLINE Number binary64(Number x) {
    return log_in_base(x, as_pair(1), log2_of_e());
  }
  static ULPSCOPE_SAME_INLINE Number estimate(Number x) { return fine_log2_estimate(x); }
  static ULPSCOPE_SAME_RARE Pair precise(Number x) { return Log::precise(x) * log2_of_e(); }
};

struct Log10 : Log {
  static ULPSCOPE_SAME_INLINE Number binary64(Number x) {
    return log_in_base(x, log10_of_2(), log10_of_e());
  }
  static ULPSCOPE_SAME_INLINE Number estimate(Number x) {
    return log_estimate(x) * log10_of_e().hi;
  }
  static ULPSCOPE_SAME_RARE Pair precise(Number x) { return Log::precise(x) * log10_of_e(); }
};

struct Log1p {
  static constexpr int estimate_bits = 37;
  static ULPSCOPE_SAME_INLINE Number binary64(Number x) {
    if (ULPSCOPE_SAME_SELDOM(!is_in_binades(magnitude(x), -30, is_negative(x) ? 0 : 100))) {
      if (is_below(x, 1)) {
        return is_tiny(x, -54) ? x : fused(-0.5 * x, x, x);
      }
      return Log::binary64(is_same(x, -1) ? zero() : x);
    }
    return rounded(logarithm(exact_sum(1, x)));
  }
  /// From 2^-29 on, 1 + x is exact or x is large.
  static ULPSCOPE_SAME_INLINE bool covers(float x) {
    return has_size_between(x, 2e-9F, large_float) && float_bits(x) < float_bits(-1);
  }
  static ULPSCOPE_SAME_INLINE Number estimate(Number x) { return log_estimate(1 + x); }
  static ULPSCOPE_SAME_RARE Pair precise(Number x) { return log_precisely(exact_sum(1, x)); }
};

}  // namespace detail
}  // namespace same
}  // namespace ulpscope
