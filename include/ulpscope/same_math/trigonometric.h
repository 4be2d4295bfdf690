#pragma once

#include "binary32.h"
#include "coefficients.h"

// sin, cos, tan, sinpi and cospi. Each takes whole quarter turns off its angle, down to pi / 4.
namespace ulpscope {
namespace same {
namespace detail {

/// quarters pi / 2 + rest. Only the last two bits of the count matter.
struct Angle {
  Pair rest;
  int quarters;
};

/// The 64 bits of 2 / pi from bit `first` on, where bit 64 is the first after the point.
ULPSCOPE_SAME_INLINE Word window_of_two_over_pi(int first) {
  return two_over_pi_word(first / 64) << first % 64 |
         two_over_pi_word(first / 64 + 1) >> 1 >> (63 - first % 64);
}

/// Payne and Hanek's method, for a finite x from 2^20 on. Earlier bits of 2 / pi than these 192
/// give whole turns, and later ones less than 2^-137. No binary64 number is within 2^-62 quarters
/// of a whole number of them, so the 126 bits kept after the point give the rest to 2^-64.
ULPSCOPE_SAME_RARE Angle reduced_huge_angle(Number x) {
  const Word significand = (bits_of(x) & fraction_mask) | Word{1} << 52;
  const int first = static_cast<int>(magnitude_high(x) >> 20) - 1075 + 62;
  const Word middle = window_of_two_over_pi(first + 64);
  const Word carried = high_product(significand, window_of_two_over_pi(first + 128));
  const Word low = significand * middle + carried;
  const Word high = significand * window_of_two_over_pi(first) + high_product(significand, middle) +
                    static_cast<Word>(low < carried);
  const int quarters = static_cast<int>((high + (Word{1} << 61)) >> 62);
  // The bits after the point, as a signed number in three pieces of 42.
  const Number top = static_cast<double>(static_cast<long long>(high << 2) >> 22);
  const Number next = static_cast<double>(static_cast<long long>((high << 44 | low >> 20) >> 22));
  const Number last = static_cast<double>(static_cast<long long>(low << 22 >> 22));
  const Pair fraction = ordered_sum(top * two_to(-42), next * two_to(-84)) + last * two_to(-126);
  return {negated_if(is_negative(x), fraction * quarter_turn()),
          is_negative(x) ? -quarters : quarters};
}

/// Of a finite x. Below 2^20, the first two parts of pi / 2 come off exactly, and the third leaves
/// an error of 2^-119 in a rest that is never below 2^-61.
ULPSCOPE_SAME_INLINE Angle reduced_angle(Number x) {
  if (ULPSCOPE_SAME_SELDOM(!is_tiny(x, 20))) {
    return reduced_huge_angle(x);
  }
  const Whole k = nearest_whole(x, quarter_turns_in_radian().hi);
  const Pair rest =
      plus_product(fused(k.number, -quarter_turn().hi, x), k.number, -quarter_turn_middle);
  return {{rest.hi, fused(k.number, -quarter_turn_last, rest.lo)}, k.count};
}

/// Of pi x, for a finite x.
ULPSCOPE_SAME_INLINE Angle reduced_half_turns(Number x) {
  if (ULPSCOPE_SAME_SELDOM(!is_tiny(x, 49))) {
    x = x - from_bits(bits_of(x) >> 8 << 8);  // From 2^49 on, that takes off a multiple of 32.
    x = is_tiny(x, 49) ? x : zero();
  }
  const Whole k = nearest_whole(x, 2);
  return {half_turn() * fused(k.number, -0.5, x), k.count};
}

ULPSCOPE_SAME_INLINE Angle quarter_further(Angle angle) {
  return {angle.rest, static_cast<int>(static_cast<unsigned>(angle.quarters) + 1)};
}

/// The sine as a loose pair, before its sign. That is r + r^3 S(r^2) after an even number of
/// quarters, and 1 - r^2 / 2 + r^4 C(r^2) after an odd one. The rounded terms add at most 0.28 ULP.
ULPSCOPE_SAME_INLINE Pair sine_before_sign(Angle angle) {
  const bool odd = (angle.quarters & 1) != 0;
  const Number r = angle.rest.hi;
  const Number square = r * r;
  const Pair cosine = plus_product(1, -0.5 * r, r);
  const Number small = fused(angle.rest.lo, chosen(odd, -r, cosine.hi), chosen(odd, cosine.lo, 0));
  const Number tail = sine_or_cosine_tail(square, angle.quarters & 1);
  return {chosen(odd, cosine.hi, r), fused(square * chosen(odd, square, r), tail, small)};
}

ULPSCOPE_SAME_INLINE Number sine(Angle angle) {
  return negated_if((angle.quarters & 2) != 0, rounded(sine_before_sign(angle)));
}

/// Taylor's series, whose 15 terms leave less than 2^-115.
ULPSCOPE_SAME_RARE Pair sine_precisely(Angle angle) {
  const int odd = angle.quarters & 1;
  const Pair square = angle.rest * angle.rest;
  Pair sum = as_pair(1);
  for (int power = 29 - odd; power > 1; power -= 2) {
    sum = -(sum * square / as_number(power * (power - 1))) + 1;
  }
  return odd != 0 ? sum : sum * angle.rest;
}

/// The sine of x - halves pi, negated if `flips` is odd. The difference is at most pi / 2.
ULPSCOPE_SAME_INLINE Number sine_estimate(Number x, Number halves, int flips) {
  const Number r = fused(halves, -half_turn().lo, fused(halves, -half_turn().hi, x));
  return negated_if((flips & 1) != 0, r * sine_short(r * r));
}

/// The sine of pi r, negated if `flips` is odd, for r at most 1/2. At a zero it settles nothing.
ULPSCOPE_SAME_INLINE Number sinpi_estimate(Number r, int flips) {
  return magnitude_high(r) == 0 ? undecided()
                                : negated_if((flips & 1) != 0, r * sinpi_short(r * r));
}

constexpr float largest_estimated_angle = 1e6F;

struct Sin {
  static constexpr int estimate_bits = 41;
  static ULPSCOPE_SAME_INLINE Number binary64(Number x) {
    if (ULPSCOPE_SAME_SELDOM(!is_in_binades(magnitude(x), -27, 1024))) {
      return is_finite(x) ? x : not_a_number();
    }
    return sine(reduced_angle(x));
  }
  static ULPSCOPE_SAME_INLINE bool covers(float x) {
    return has_size_between(x, small_float, largest_estimated_angle);
  }
  static ULPSCOPE_SAME_INLINE Number estimate(Number x) {
    const Whole k = nearest_whole(x, half_turns_in_radian().hi);
    return sine_estimate(x, k.number, k.count);
  }
  static ULPSCOPE_SAME_RARE Pair precise(Number x) { return sine_precisely(reduced_angle(x)); }
};

struct Cos {
  static constexpr int estimate_bits = 41;
  static ULPSCOPE_SAME_INLINE Number binary64(Number x) {
    return ULPSCOPE_SAME_SELDOM(!is_finite(x)) ? not_a_number()
                                               : sine(quarter_further(reduced_angle(x)));
  }
  static ULPSCOPE_SAME_INLINE bool covers(float x) {
    return has_size_below(x, largest_estimated_angle);
  }
  static ULPSCOPE_SAME_INLINE Number estimate(Number x) {
    const Whole k = nearest_whole(x + quarter_turn().hi, half_turns_in_radian().hi);
    return sine_estimate(x, k.number - 0.5, k.count);
  }
  static ULPSCOPE_SAME_RARE Pair precise(Number x) {
    return sine_precisely(quarter_further(reduced_angle(x)));
  }
};

struct Tan : Sin {
  static constexpr int estimate_bits = 38;
  /// r / (r cot r) or its negated reciprocal. The series of r cot r is short, and is good to 2^-56.
  static ULPSCOPE_SAME_INLINE Number binary64(Number x) {
    if (ULPSCOPE_SAME_SELDOM(!is_in_binades(magnitude(x), -27, 1024))) {
      return is_finite(x) ? x : not_a_number();
    }
    const Angle angle = reduced_angle(x);
    const bool odd = (angle.quarters & 1) != 0;
    const Pair r = tidied(angle.rest);
    const Pair square = exact_product(r.hi, r.hi);
    const Pair series = cotangent_series(square.hi);
    const Number square_low = fused(r.hi + r.hi, r.lo, square.lo);
    const Pair ratio{series.hi, fused(square_low, -0.355, series.lo)};  // The series' slope.
    return negated_if(odd, rounded(chosen(odd, ratio, r) / chosen(odd, r, ratio)));
  }
  static ULPSCOPE_SAME_INLINE Number estimate(Number x) {
    const Whole k = nearest_whole(x, quarter_turns_in_radian().hi);
    const bool odd = (k.count & 1) != 0;
    const Number r = fused(k.number, -quarter_turn().lo, fused(k.number, -quarter_turn().hi, x));
    const Number ratio = cotangent_short(r * r);
    return chosen(odd, -ratio, r) * quick_reciprocal(chosen(odd, r, ratio));
  }
  static ULPSCOPE_SAME_RARE Pair precise(Number x) { return Sin::precise(x) / Cos::precise(x); }
};

struct Sinpi : Sin {
  static ULPSCOPE_SAME_INLINE Number binary64(Number x) {
    if (ULPSCOPE_SAME_SELDOM(!is_in_binades(magnitude(x), -60, 1024))) {
      return is_finite(x) ? times_constant(x, half_turn()) : not_a_number();
    }
    const Number result = sine(reduced_half_turns(x));
    return magnitude_high(result) == 0 ? times_sign(zero(), x) : result;
  }
  static ULPSCOPE_SAME_INLINE Number estimate(Number x) {
    const Whole k = nearest_whole(x, 1);
    return sinpi_estimate(x - k.number, k.count);
  }
  static ULPSCOPE_SAME_RARE Pair precise(Number x) { return sine_precisely(reduced_half_turns(x)); }
};

struct Cospi : Cos {
  static ULPSCOPE_SAME_INLINE Number binary64(Number x) {
    if (ULPSCOPE_SAME_SELDOM(!is_finite(x))) {
      return not_a_number();
    }
    const Number result = sine(quarter_further(reduced_half_turns(x)));
    return magnitude_high(result) == 0 ? zero() : result;
  }
  static ULPSCOPE_SAME_INLINE Number estimate(Number x) {
    const Whole k = nearest_whole(x, 1);
    return sinpi_estimate(0.5 - magnitude(x - k.number), k.count);
  }
  static ULPSCOPE_SAME_RARE Pair precise(Number x) {
    return sine_precisely(quarter_further(reduced_half_turns(x)));
  }
};

}  // namespace detail
}  // namespace same
}  // namespace ulpscope
