#pragma once

#include "exponentials.h"
#include "logarithms.h"
#include "trigonometric.h"

// tgamma and lgamma. Below 8 in size, Gamma(x + 1) = x Gamma(x) leads to Gamma(2 + t) with |t| at
// most 1/2. Beyond that comes Stirling's series, after a reflection if x is negative:
// Gamma(x) = -pi / (x sin(pi x) Gamma(-x)).
namespace ulpscope {
namespace same {
namespace detail {

/// Gamma(x) is Gamma(2 + t) times `product`, or divided by it.
struct Recurrence {
  Number t;
  Pair product;
  bool divides;
};

/// Every factor is exact, but for t + 1, which is therefore a pair.
ULPSCOPE_SAME_INLINE Recurrence recurrence_of(Number x) {
  const Whole n = nearest_whole(x, 1);
  const Number t = x - n.number;
  const bool divides = n.count < 2;
  Pair product = chosen(divides, ordered_sum(1, t), as_pair(1));
  Number factor = chosen(divides, x, t + 2);
  for (int left = divides ? 1 - n.count : n.count - 2; left > 0; --left) {
    product = product * factor;
    factor = factor + 1;
  }
  return {t, product, divides};
}

ULPSCOPE_SAME_INLINE Pair size_of(Pair x) { return negated_if(is_negative(x.hi), x); }

/// log Gamma(a) for a from 8 to 2^60, as (a - 1/2) (log(a) - 1) + a constant + a series in 1 / a.
ULPSCOPE_SAME_INLINE Pair stirling(Number a, Pair log_of_a) {
  const Number inverse = reciprocal(a);
  const Pair leading = Pair{log_of_a.hi - 1, log_of_a.lo} * ordered_sum(a, -0.5);
  const Pair sum = ordered_sum(leading.hi, stirling_constant().hi);
  const Number series = fused(inverse, stirling_series(inverse * inverse), stirling_constant().lo);
  return ordered_sum(sum.hi, (sum.lo + leading.lo) + series);
}

/// |x sin(pi x)| / pi.
ULPSCOPE_SAME_INLINE Pair reflection_factor(Number x) {
  return size_of(tidied(sine_before_sign(reduced_half_turns(x))) * x) * half_turns_in_radian();
}

ULPSCOPE_SAME_INLINE bool is_pole(Number x) {
  return (is_negative(x) || is_zero(x)) && parity_of(x) != Parity::fractional;
}

/// It is below zero at -0 and between -1 and 0, -3 and -2, and so on.
ULPSCOPE_SAME_INLINE bool has_negative_gamma(Number x) {
  if (!is_negative(x) || is_nan(x) || is_pole(x)) {
    return is_zero(x) && is_negative(x);
  }
  return static_cast<Word>(magnitude(x).value) % 2 == 0;
}

/// log |Gamma(x)| for |x| below 60, to 2^-104 of the larger of its two parts.
ULPSCOPE_SAME_RARE Pair log_gamma_precisely(Number x) {
  const Recurrence steps = recurrence_of(x);
  Pair sum = as_pair(0);
  for (int term = log_gamma_terms - 1; term >= 0; --term) {
    sum = (sum + log_gamma_term(term)) * steps.t;
  }
  return sum + negated_if(steps.divides, log_precisely(tidied(size_of(steps.product))));
}

/// log Gamma(a) - (a - 1/2) log(a), for a from 3 on, to an absolute error of 2^-39.
ULPSCOPE_SAME_INLINE Number stirling_rest(Number a, Number inverse) {
  return fused(inverse, stirling_short(inverse * inverse), stirling_constant().hi - (a - 0.5));
}

struct Lgamma {
  static constexpr int estimate_bits = 36;
  /// Its absolute error is 2^-56, or 2^-54 below -8. That is too much near the zeros below -2.
  static ULPSCOPE_SAME_INLINE Number binary64(Number x) {
    const Number a = magnitude(x);
    if (ULPSCOPE_SAME_SELDOM(!is_in_binades(a, -60, 60) || is_pole(x))) {
      return extreme(x);
    }
    Number result = 0;
    if (is_below(a, 8)) {
      const Recurrence steps = recurrence_of(x);
      const Pair of_product = tidied(logarithm(size_of(steps.product)));
      result = (log_gamma_series(steps.t) * steps.t + negated_if(steps.divides, of_product)).hi;
    } else {
      const Pair of_size = stirling(a, tidied(logarithm(around_one(a))));
      result = is_negative(x) ? -(of_size + logarithm(reflection_factor(x))).hi : of_size.hi;
    }
    if (ULPSCOPE_SAME_SELDOM(is_negative(x) && is_below(result, is_below(a, 8) ? 0.25 : 2))) {
      return log_gamma_precisely(x).hi;
    }
    return result;
  }
  static ULPSCOPE_SAME_INLINE Number extreme(Number x) {
    if (is_nan(x)) {
      return not_a_number();
    }
    if (is_pole(x) || !is_finite(x)) {
      return infinite();
    }
    const Pair log_of_size = tidied(logarithm(any_around_one(magnitude(x))));
    if (is_below(x, 1)) {
      return -log_of_size.hi;
    }
    const Split parts = split(x);
    return scaled(rounded((log_of_size - 1) * parts.fraction), parts.power);
  }
  static ULPSCOPE_SAME_INLINE bool covers(float x) { return is_between(x, small_float, 1e36F); }
  /// Both ways end with one logarithm, so that a GPU's threads take it together.
  static ULPSCOPE_SAME_INLINE Number estimate(Number x) {
    Number times = x - 0.5;
    Number of = x;
    Number rest = 0;
    if (is_below(x, 8)) {
      const Recurrence steps = recurrence_of(x);
      times = negated_if(steps.divides, Number(1));
      of = steps.product.hi;
      rest = steps.t * log_gamma_short(steps.t);
    } else {
      rest = stirling_rest(x, quick_reciprocal(x));
    }
    return fused(times * ln_of_2().hi, fine_log2_estimate(of), rest);
  }
  static ULPSCOPE_SAME_RARE Pair precise(Number x) {
    if (is_below(x, 60)) {
      return log_gamma_precisely(x);
    }
    const Number a = magnitude(x);
    const Pair of_size = stirling(a, log_precisely(as_pair(a)));
    if (!is_negative(x)) {
      return of_size;
    }
    const Pair factor = size_of(Sinpi::precise(x) * x) * half_turns_in_radian();
    return -(of_size + log_precisely(factor));
  }
};

struct Tgamma {
  static constexpr int estimate_bits = 37;
  static ULPSCOPE_SAME_INLINE Number binary64(Number x) {
    const Number a = magnitude(x);
    if (ULPSCOPE_SAME_SELDOM(is_tiny(a, -60) || !is_below(a, 200) || is_pole(x))) {
      return extreme(x);
    }
    Pair exponent = as_pair(0);
    Pair factor = as_pair(1);
    bool divides = is_negative(x);
    if (is_below(a, 8)) {
      const Recurrence steps = recurrence_of(x);
      exponent = log_gamma_series(steps.t) * steps.t;
      factor = steps.product;
      divides = steps.divides;
    } else {
      exponent = negated_if(divides, stirling(a, fine_logarithm(around_one(a))));
      factor = divides ? negated_if(has_negative_gamma(x), reflection_factor(x)) : factor;
    }
    const Exponent reduced = reduced_exponent(exponent);
    const Pair power = expm1_plus(reduced.r, 1);
    const Split result = split(rounded(divides ? power / factor : power * factor));
    return scaled(result.fraction, result.power + reduced.power);
  }
  static ULPSCOPE_SAME_INLINE Number extreme(Number x) {
    if (is_zero(x)) {
      return times_sign(infinite(), x);
    }
    if (is_nan(x) || is_pole(x)) {
      return not_a_number();
    }
    if (is_below(x, 1)) {
      const Split parts = split(x);
      return scaled(reciprocal(parts.fraction), -parts.power);
    }
    return is_negative(x) ? negated_if(has_negative_gamma(x), zero()) : infinite();
  }
  static ULPSCOPE_SAME_INLINE bool covers(float x) { return is_between(x, small_float, 35); }
  /// Stirling's series for Gamma(x + 3), so that every x goes the same way.
  static ULPSCOPE_SAME_INLINE Number estimate(Number x) {
    const Number y = x + 3;
    const Number product = x * (x + 1) * (x + 2);
    const Number of_all = quick_reciprocal(product * y);
    const Number rest = stirling_rest(y, product * of_all);
    const Number exponent = fused(y - 0.5, fine_log2_estimate(y), rest * log2_of_e().hi);
    return exp2_estimate(exponent, 1) * (of_all * y);
  }
  static ULPSCOPE_SAME_RARE Pair precise(Number x) { return exp_precisely(log_gamma_precisely(x)); }
};

}  // namespace detail
}  // namespace same
}  // namespace ulpscope
