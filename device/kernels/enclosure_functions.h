// Encloses a library function by its binary64 twin, whose relative error is below 2^-48.
#pragma once

#include "enclosure.h"

namespace ulpscope::filter {

// What is known of a function of one operand. Each pair is for positive and for negative x.
struct Outline {
  // As |x| grows: 1 if the function rises, -1 if it falls, and 0 if it does both.
  int direction[2];
  double limit[2];  // What it nears and never reaches as |x| grows, if that is a short number.
  // Below `near_zero` it lies above (1) or below (-1) the line `at_zero + slope x`, which is exact.
  int side[2];
  double at_zero;
  double slope;
  double steepest;  // No slope is larger. 0 if there is no such bound.
  // Whether it is zero or infinite at whole numbers beyond 2, and not just too small or too large.
  bool has_many_extremes;
  // From `weak_low` to `weak_high`, the twin may also be off by `weak_error`.
  double weak_low;
  double weak_high;
  double weak_error;

  static constexpr double near_zero = 0x1p-10;
};

// The values that these functions take exactly at a zero or an infinity.
ULPSCOPE_SHARED bool is_short(double y) {
  const double size = magnitude(y);
  return is_special(y) || size == 0.5 || size == 1 || size == 2;
}

// Twice the twin's bound also covers the roundings here.
ULPSCOPE_SHARED Enclosure around_twin(double y, double slack = 0) {
  if (!is_ordinary(y) && (slack == 0 || !is_finite(y))) {
    return y != y ? point(y) : far_out(y);
  }
  const double radius = magnitude(y) * 0x1p-47 + slack;
  return {y - radius, y + radius};
}

template <class Twin>
ULPSCOPE_SHARED Enclosure at_point(const Outline& outline, const Twin& twin, double x) {
  const double y = twin(x);
  // Every zero and pole of these functions that binary64 holds is a multiple of a half.
  const bool is_extreme =
      is_special(y) && 2 * x == whole_part(2 * x) &&
      (magnitude(x) <= 2 || (outline.has_many_extremes && magnitude(x) < most_ordinary));
  if (is_extreme || (is_special(x) && is_short(y))) {
    return point(y);
  }
  Enclosure value =
      around_twin(y, outline.weak_low <= x && x <= outline.weak_high ? outline.weak_error : 0);
  if (!is_ordinary(y)) {
    return value;
  }
  // Without these bounds, exp(tiny) and tanh(huge) would straddle 1.
  const auto keep_to = [&](int side, double bound) {
    value = {side > 0 ? larger(value.low, bound) : value.low,
             side < 0 ? smaller(value.high, bound) : value.high};
  };
  const bool negative = x < 0;
  if (magnitude(x) < Outline::near_zero) {
    keep_to(negative ? outline.side[1] : outline.side[0], outline.at_zero + outline.slope * x);
  } else if (const double limit = negative ? outline.limit[1] : outline.limit[0]; limit != 0) {
    keep_to(negative ? -outline.direction[1] : -outline.direction[0], limit);
  }
  return value;
}

template <class Twin>
ULPSCOPE_SHARED Enclosure of_twin(const Outline& outline, const Twin& twin, Enclosure x) {
  if (x.straddles_zero()) {
    return unknown();
  }
  const Enclosure inner = at_point(outline, twin, with_sign(x.inner(), x.is_negative()));
  if (x.is_point()) {
    return inner;
  }
  if (outline.direction[0] != 0) {
    return hull(inner, at_point(outline, twin, with_sign(x.outer(), x.is_negative())));
  }
  const double reach = 2 * outline.steepest * (x.high - x.low);
  return reach > 0 && reach < 1 ? sum(inner, {-reach, reach}) : unknown();
}

template <class Twin>
ULPSCOPE_SHARED Enclosure at_pair(const Twin& twin, double a, double b) {
  const double y = twin(a, b);
  return (is_special(a) || is_special(b)) && is_short(y) ? point(y) : around_twin(y);
}

// For a function that is monotonic in each operand within a quadrant, as atan2 and hypot are.
template <class Twin>
ULPSCOPE_SHARED Enclosure of_pair(const Twin& twin, Enclosure a, Enclosure b) {
  if (a.is_point() && b.is_point()) {
    return at_pair(twin, a.low, b.low);
  }
  if (a.straddles_zero() || b.straddles_zero()) {
    return unknown();
  }
  Enclosure all{};
  for (int corner = 0; corner < 4; ++corner) {
    const Enclosure one =
        at_pair(twin, with_sign(corner % 2 == 0 ? a.inner() : a.outer(), a.is_negative()),
                with_sign(corner < 2 ? b.inner() : b.outer(), b.is_negative()));
    all = corner == 0 ? one : hull(all, one);
  }
  return all;
}

// A negative base has a power only at whole exponents, which no corner would show.
template <class Twin>
ULPSCOPE_SHARED Enclosure power(const Twin& twin, Enclosure a, Enclosure b) {
  if (a.is_point() && a.low == 1 && !b.is_unknown()) {
    return a;
  }
  return a.low < 0 && !(a.is_point() && b.is_point()) ? unknown() : of_pair(twin, a, b);
}

// For a function that binary64 computes without error.
ULPSCOPE_SHARED Enclosure if_points(Enclosure a, Enclosure b, double value) {
  return a.is_point() && b.is_point() ? point(value) : unknown();
}

}  // namespace ulpscope::filter
