#pragma once

#include "exponentials.h"
#include "logarithms.h"
#include "trigonometric.h"

// tgamma and lgamma. Below 8 in size, Gamma(x + 1) = x Gamma(x) leads to Gamma(2 + t) with |t| at
// most 1/2. Beyond that come Stirling's series and, for x < 0, Gamma(x) = -pi / (x sin(pi x)
// Gamma(-x)).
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

/// For x from 0 to 8: log Gamma(2 + t) to 2^-40, and the factor that makes Gamma(x) of it.
struct ShortRecurrence {
  Number near_two;
  Number product;
  bool divides;
};

ULPSCOPE_SAME_INLINE ShortRecurrence short_recurrence_of(Number x) {
  const Recurrence steps = recurrence_of(x);
  return {steps.t * log_gamma_short(steps.t), steps.product.hi, steps.divides};
}

/// log Gamma(x) from 8 on, given log2(x). Its absolute error is 2^-41, plus x times the
/// logarithm's.
ULPSCOPE_SAME_INLINE Number stirling_estimate(Number x, Number log2_of_x) {
  const Number inverse = quick_reciprocal(x);
  const Number rest = fused(inverse, stirling_short(inverse * inverse), stirling_constant().hi);
  return fused(x - 0.5, fused(log2_of_x, ln_of_2().hi, -1), rest);
}

struct Lgamma {
  /// Its absolute error is near 2^-56, which is too much near the zeros between -18 and -2.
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
    if (ULPSCOPE_SAME_SELDOM(is_negative(x) && is_below(result, 0.25))) {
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
  static ULPSCOPE_SAME_INLINE Number estimate(Number x) {
    if (!is_below(x, 8)) {
      return stirling_estimate(x, fine_log2_estimate(x));
    }
    const ShortRecurrence steps = short_recurrence_of(x);
    const Number unit = negated_if(steps.divides, ln_of_2().hi);
    return fused(fine_log2_estimate(steps.product), unit, steps.near_two);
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
  static ULPSCOPE_SAME_INLINE Number estimate(Number x) {
    Number exponent = 0;
    Number factor = 1;
    if (is_below(x, 8)) {
      const ShortRecurrence steps = short_recurrence_of(x);
      exponent = steps.near_two;
      factor = chosen(steps.divides, quick_reciprocal(steps.product), steps.product);
    } else {
      exponent = stirling_estimate(x, fine_log2_estimate(x));
    }
    return factor * Exp::estimate(exponent);
  }
  static ULPSCOPE_SAME_RARE Pair precise(Number x) { return exp_precisely(log_gamma_precisely(x)); }
};

}  // namespace detail
}  // namespace same
}  // namespace ulpscope
