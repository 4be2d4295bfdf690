// Interval arithmetic in binary64, which carries a bound on the error through a formula. It keeps
// to rounding to nearest, and learns from each step's residual on which side the exact value lies.
#pragma once

#include "judge_common.h"

namespace ulpscope::filter {

// If the ends are equal or NaN, the value is exactly that. Otherwise it is a finite number strictly
// between them, so an end at zero gives its sign, and an end at a tie gives its rounding.
struct Enclosure {
  double low;
  double high;

  ULPSCOPE_SHARED bool is_point() const { return !(low < high); }
  // Then it may also be infinite or NaN.
  ULPSCOPE_SHARED bool is_unknown() const { return low == -infinity() && high == infinity(); }
  ULPSCOPE_SHARED bool straddles_zero() const { return low < 0 && high > 0; }

  // The rest are for one that does not straddle zero.
  ULPSCOPE_SHARED bool is_negative() const { return is_point() ? has_sign(low) : low < 0; }
  ULPSCOPE_SHARED double inner() const { return magnitude(low < 0 ? high : low); }
  ULPSCOPE_SHARED double outer() const { return magnitude(low < 0 ? low : high); }
};

ULPSCOPE_SHARED Enclosure point(double value) { return {value, value}; }
ULPSCOPE_SHARED Enclosure unknown() { return {-infinity(), infinity()}; }
ULPSCOPE_SHARED Enclosure negated(Enclosure a) {
  return {with_sign(a.high, !has_sign(a.high)), with_sign(a.low, !has_sign(a.low))};
}
ULPSCOPE_SHARED Enclosure between(double inner, double outer, bool negative) {
  return negative ? negated({inner, outer}) : Enclosure{inner, outer};
}
ULPSCOPE_SHARED Enclosure hull(Enclosure a, Enclosure b) {
  if (a.low != a.low || b.low != b.low) {
    return a.low != a.low && b.low != b.low ? a : unknown();
  }
  return {smaller(a.low, b.low), larger(a.high, b.high)};
}

// Between these sizes, a residual neither underflows nor overflows.
constexpr double least_ordinary = 0x1p-900;
constexpr double most_ordinary = 0x1p900;

ULPSCOPE_SHARED bool is_ordinary(double value) {
  return magnitude(value) >= least_ordinary && magnitude(value) <= most_ordinary;
}

// Zero, an infinity or a NaN.
ULPSCOPE_SHARED bool is_special(double value) { return value == 0 || !is_finite(value); }
ULPSCOPE_SHARED bool is_special(Enclosure a) { return a.is_point() && is_special(a.low); }

// For a number, neither zero nor infinite, that was rounded to something that is not ordinary.
ULPSCOPE_SHARED Enclosure far_out(double rounded) {
  return magnitude(rounded) < 1 ? between(0, 2 * least_ordinary, has_sign(rounded))
                                : between(most_ordinary / 2, infinity(), has_sign(rounded));
}

// The exact value is `rounded`, which is not zero, plus something of the sign of `residual`.
ULPSCOPE_SHARED Enclosure beside(double rounded, double residual) {
  const Wide up = has_sign(rounded) ? ~Wide{0} : 1;
  return {double_of(bits_of(rounded) - (residual < 0 ? up : 0)),
          double_of(bits_of(rounded) + (residual > 0 ? up : 0))};
}

ULPSCOPE_SHARED Enclosure sum_of(double a, double b) {
  const double sum = a + b;
  if (sum == 0 || !is_finite(a) || !is_finite(b)) {
    return point(sum);
  }
  const double b_part = sum - a;
  return magnitude(sum) > most_ordinary ? far_out(sum)
                                        : beside(sum, (a - (sum - b_part)) + (b - b_part));
}

ULPSCOPE_SHARED Enclosure product_of(double a, double b) {
  const double product = a * b;
  if (is_ordinary(product)) {
    return beside(product, fused(a, b, -product));
  }
  return is_special(a) || is_special(b) ? point(product) : far_out(product);
}

ULPSCOPE_SHARED Enclosure quotient_of(double a, double b) {
  const double quotient = a / b;
  if (!is_ordinary(quotient)) {
    return is_special(a) || is_special(b) ? point(quotient) : far_out(quotient);
  }
  if (!is_ordinary(a)) {
    return {beside(quotient, -1).low, beside(quotient, 1).high};
  }
  const double residual = fused(-quotient, b, a);
  return beside(quotient, b < 0 ? -residual : residual);
}

ULPSCOPE_SHARED Enclosure root_of(double a) {
  const double root = square_root(a);
  if (is_special(root)) {
    return point(root);
  }
  return is_ordinary(a) ? beside(root, fused(-root, root, a))
                        : Enclosure{beside(root, -1).low, beside(root, 1).high};
}

ULPSCOPE_SHARED Enclosure sum(Enclosure a, Enclosure b) {
  if (a.is_point() && b.is_point()) {
    return sum_of(a.low, b.low);
  }
  if (a.is_unknown() || b.is_unknown()) {
    return unknown();
  }
  if (const Enclosure one = a.is_point() ? a : b; one.is_point() && !is_finite(one.low)) {
    return one;
  }
  return {sum_of(a.low, b.low).low, sum_of(a.high, b.high).high};
}

// Beside a zero, an infinity or a NaN, only the sign of a number counts.
ULPSCOPE_SHARED double as_far_as_it_counts(Enclosure a) {
  return a.is_point() ? a.low : with_sign(1, a.is_negative());
}

ULPSCOPE_SHARED Enclosure product(Enclosure a, Enclosure b) {
  if (a.is_point() && b.is_point()) {
    return product_of(a.low, b.low);
  }
  if (a.straddles_zero() || b.straddles_zero()) {
    return unknown();
  }
  if (is_special(a) || is_special(b)) {
    return point(as_far_as_it_counts(a) * as_far_as_it_counts(b));
  }
  return between(product_of(a.inner(), b.inner()).low, product_of(a.outer(), b.outer()).high,
                 a.is_negative() != b.is_negative());
}

ULPSCOPE_SHARED Enclosure quotient(Enclosure a, Enclosure b) {
  if (a.is_point() && b.is_point()) {
    return quotient_of(a.low, b.low);
  }
  if (a.straddles_zero() || b.straddles_zero()) {
    return unknown();
  }
  if (is_special(a) || is_special(b)) {
    return point(as_far_as_it_counts(a) / as_far_as_it_counts(b));
  }
  return between(quotient_of(a.inner(), b.outer()).low, quotient_of(a.outer(), b.inner()).high,
                 a.is_negative() != b.is_negative());
}

ULPSCOPE_SHARED Enclosure root(Enclosure a) {
  if (a.is_point()) {
    return root_of(a.low);
  }
  if (a.low < 0) {
    return a.high > 0 ? unknown() : root_of(-1);
  }
  return {root_of(a.low).low, root_of(a.high).high};
}

ULPSCOPE_SHARED Enclosure with_sign_of(Enclosure a, Enclosure b) {
  if (a.straddles_zero() || b.straddles_zero()) {
    return unknown();
  }
  return between(a.inner(), a.outer(), b.is_negative());
}

// IEEE 754's maximumNumber: it passes over a NaN, and takes +0 to be above -0.
ULPSCOPE_SHARED Enclosure maximum(Enclosure a, Enclosure b) {
  if (a.is_unknown() || b.is_unknown()) {
    return unknown();
  }
  if (a.low == 0 && b.low == 0 && a.is_point() && b.is_point()) {
    return has_sign(a.low) ? b : a;
  }
  if (b.low != b.low || a.low >= b.high) {
    return a;
  }
  return a.low != a.low || b.low >= a.high ? b : unknown();
}

// 1 or 0, by which of the four ways to compare holds.
template <bool if_less, bool if_equal, bool if_greater, bool if_unordered>
ULPSCOPE_SHARED Enclosure predicate(Enclosure a, Enclosure b) {
  if (a.is_unknown() || b.is_unknown()) {
    return unknown();
  }
  if (a.low != a.low || b.low != b.low) {
    return point(if_unordered ? 1 : 0);
  }
  if (a.is_point() && b.is_point() && a.low == b.low) {
    return point(if_equal ? 1 : 0);
  }
  if (a.high <= b.low) {
    return point(if_less ? 1 : 0);
  }
  return b.high <= a.low ? point(if_greater ? 1 : 0) : unknown();
}

}  // namespace ulpscope::filter
