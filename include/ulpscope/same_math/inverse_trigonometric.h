#pragma once

#include "logarithms.h"

// atan, atan2, asin and acos. Each is a multiple of pi / 4 plus an odd series of a number up to
// 1/2.
namespace ulpscope {
namespace same {
namespace detail {

/// The angle of the point (x, y), for sizes between 2^-250 and 2^250. Where those are within a
/// factor of 2, the point is first turned by pi / 4, and their difference is exact. The rounded
/// terms are 7% of the result, and add 0.33 ULP.
ULPSCOPE_SAME_INLINE Number arctangent(Number y, Number x) {
  const bool steep = magnitude(x) < magnitude(y);
  const Number large = chosen(steep, magnitude(y), magnitude(x));
  const Number small = chosen(steep, magnitude(x), magnitude(y));
  const bool diagonal = large < shifted_by(small, 1);
  const Number turned = chosen(diagonal, 1, 0);
  const Number from_x_axis = chosen(diagonal, 1, chosen(steep, 2, 0));
  const Number eighths = chosen(is_negative(x), 4 - from_x_axis, from_x_axis);
  const Number above = negated_if(steep != is_negative(x), fused(-turned, large, small));
  const Pair t = as_pair(above) / plus_product(large, turned, small);
  const Number square = t.hi * t.hi;
  const Number tail = fused(square * t.hi, atan_tail(square), fused(-square, t.lo, t.lo));
  return times_sign(rounded(multiple_plus(eighths, eighth_turn(), {t.hi, tail})), y);
}

/// The angle of (x, y), for y above zero. Below 2^-40, the series' second term is replaced by
/// 2^-82 of the first. That is not lost, and so keeps the result below a quotient that is a tie.
ULPSCOPE_SAME_RARE Pair angle_precisely(Pair y, Pair x) {
  const Pair width = negated_if(is_negative(x.hi), x);
  const bool steep = width.hi < y.hi;
  const Pair ratio = steep ? width / y : y / width;
  const bool diagonal = Number(0.5) < ratio.hi;
  const Pair t = diagonal ? (ratio - 1) / (ratio + 1) : ratio;
  Pair angle =
      t * (is_tiny(t.hi, -40) ? Pair{1, -two_to(-82)} : odd_series_precisely(-(t * t), 50));
  angle = diagonal ? eighth_turn() + angle : angle;
  angle = steep ? quarter_turn() - angle : angle;
  return is_negative(x.hi) ? half_turn() - angle : angle;
}

struct Atan {
  static constexpr int estimate_bits = 37;
  static ULPSCOPE_SAME_INLINE Number binary64(Number x) {
    if (ULPSCOPE_SAME_SELDOM(!is_in_binades(magnitude(x), -27, 60))) {
      return odd_extremes(x, quarter_turn().hi);
    }
    return arctangent(x, 1);
  }
  static ULPSCOPE_SAME_INLINE bool covers(float x) {
    return has_size_between(x, small_float, large_float);
  }
  static ULPSCOPE_SAME_INLINE Number estimate(Number x) {
    const bool steep = !is_below(x, 1);
    const Number t = chosen(steep, quick_reciprocal(-x), x);
    return fused(t, atan_short(t * t), chosen(steep, times_sign(quarter_turn().hi, x), 0));
  }
  static ULPSCOPE_SAME_RARE Pair precise(Number x) {
    return angle_precisely(as_pair(magnitude(x)), as_pair(1));
  }
};

struct Atan2 {
  static constexpr int estimate_bits = 37;
  static ULPSCOPE_SAME_INLINE Number binary64(Number y, Number x) {
    if (ULPSCOPE_SAME_SELDOM(!is_in_binades(magnitude(y), -250, 250) ||
                             !is_in_binades(magnitude(x), -250, 250))) {
      if (is_nan(x) || is_nan(y)) {
        return not_a_number();
      }
      if (is_zero(x) || is_zero(y) || !is_finite(x) || !is_finite(y)) {
        return times_sign(on_axis_or_diagonal(y, x), y);
      }
      const Split of_y = split(y);
      const Split of_x = split(x);
      const int power = of_y.power - of_x.power;
      if (power < -200 && !is_negative(x)) {
        return scaled(rounded(as_pair(of_y.fraction) / of_x.fraction), power);
      }
      y = shifted_by(of_y.fraction, limited(power, 200));
      x = of_x.fraction;
    }
    return arctangent(y, x);
  }
  static ULPSCOPE_SAME_INLINE Number on_axis_or_diagonal(Number y, Number x) {
    if (!is_finite(x) && !is_finite(y)) {
      return rounded(eighth_turn() * (is_negative(x) ? 3 : 1));
    }
    if (is_zero(y) || !is_finite(x)) {
      return is_negative(x) ? half_turn().hi : zero();
    }
    return quarter_turn().hi;
  }
  static ULPSCOPE_SAME_INLINE bool covers(float y, float x) {
    return has_size_between(y, 1e-18F, 1e18F) && has_size_between(x, 1e-18F, 1e18F);
  }
  static ULPSCOPE_SAME_INLINE Number estimate(Number y, Number x) {
    const bool steep = magnitude(x) < magnitude(y);
    const Number t = chosen(steep, -x, y) * quick_reciprocal(chosen(steep, y, x));
    const Number quarters = times_sign(chosen(steep, 1, chosen(is_negative(x), 2, 0)), y);
    return fused(t, atan_short(t * t), quarters * quarter_turn().hi);
  }
  static ULPSCOPE_SAME_RARE Pair precise(Number y, Number x) {
    return angle_precisely(as_pair(magnitude(y)), as_pair(x));
  }
};

// Above 1/2, asin(a) = pi / 2 - 2 asin(s), where s^2 = (1 - a) / 2 is exact.

/// asin(a) up to 1/2, and 2 asin(s) above it, as a loose pair that is good to 0.25 ULP.
ULPSCOPE_SAME_INLINE Pair arcsine_part(Number a, bool high) {
  const Number square = chosen(high, fused(a, -0.5, 0.5), a * a);
  const Number side = root(square);
  const Number lost = fused(-side, side, square) * crude_reciprocal(side);
  const Number head = chosen(high, side + side, a);
  return {head, fused(head * square, asin_tail(square), chosen(high, lost, 0))};
}

/// The same to 2^-37.
ULPSCOPE_SAME_INLINE Number arcsine_part_estimate(Number a, bool high) {
  const Number of_high = fused(a, -0.5, 0.5);
  const Number head = chosen(high, shifted_by(quick_root(of_high), 1), a);
  return head * asin_short(chosen(high, of_high, a * a));
}

ULPSCOPE_SAME_INLINE Pair other_side_precisely(Number x) {
  return root(exact_sum(1, x) * exact_sum(1, -x));
}

struct Asin {
  static constexpr int estimate_bits = 38;
  static ULPSCOPE_SAME_INLINE Number binary64(Number x) {
    const Number a = magnitude(x);
    if (ULPSCOPE_SAME_SELDOM(!is_in_binades(a, -27, 0))) {
      return is_below(a, 1) || is_same(a, 1) ? odd_extremes(x, quarter_turn().hi) : not_a_number();
    }
    const bool high = !is_below(a, 0.5);
    const Pair part = negated_if(high, arcsine_part(a, high));
    return times_sign(rounded(multiple_plus(chosen(high, 1, 0), quarter_turn(), part)), x);
  }
  static ULPSCOPE_SAME_INLINE bool covers(float x) { return has_size_between(x, small_float, 1); }
  static ULPSCOPE_SAME_INLINE Number estimate(Number x) {
    const bool high = !is_below(x, 0.5);
    const Number part = arcsine_part_estimate(magnitude(x), high);
    return times_sign(chosen(high, quarter_turn().hi - part, part), x);
  }
  static ULPSCOPE_SAME_RARE Pair precise(Number x) {
    return angle_precisely(as_pair(magnitude(x)), other_side_precisely(x));
  }
};

struct Acos {
  static constexpr int estimate_bits = 39;
  static ULPSCOPE_SAME_INLINE Number quarters(Number x, bool high) {
    return chosen(high, chosen(is_negative(x), 2, 0), 1);
  }
  static ULPSCOPE_SAME_INLINE Number binary64(Number x) {
    const Number a = magnitude(x);
    if (ULPSCOPE_SAME_SELDOM(!is_in_binades(a, -60, 0))) {
      if (is_same(a, 1)) {
        return is_negative(x) ? half_turn().hi : zero();
      }
      return is_below(a, 1) ? quarter_turn().hi : not_a_number();
    }
    const bool high = !is_below(a, 0.5);
    const Pair part = negated_if(high == is_negative(x), arcsine_part(a, high));
    return rounded(multiple_plus(quarters(x, high), quarter_turn(), part));
  }
  static ULPSCOPE_SAME_INLINE bool covers(float x) { return has_size_below(x, 1); }
  static ULPSCOPE_SAME_INLINE Number estimate(Number x) {
    const bool high = !is_below(x, 0.5);
    const Number part = arcsine_part_estimate(magnitude(x), high);
    return fused(quarters(x, high), quarter_turn().hi, negated_if(high == is_negative(x), part));
  }
  static ULPSCOPE_SAME_RARE Pair precise(Number x) {
    return angle_precisely(other_side_precisely(x), as_pair(x));
  }
};

}  // namespace detail
}  // namespace same
}  // namespace ulpscope
