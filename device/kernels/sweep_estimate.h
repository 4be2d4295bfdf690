// Estimates a binary32 function's exact value in binary64, a segment of consecutive inputs at a
// time. Every estimate is within 2^-45 of its size, plus `Segment::slack`; docs/inside/sweep.md
// derives that.
#pragma once

#include "sweep_circular.h"

namespace ulpscope::filter {

constexpr int segment_size = 512;
constexpr double relative_tolerance = 0x1p-45;

// What the filter knows of a function besides its binary64 twin.
struct FunctionFacts {
  // Only in here is it smooth on the scale of a segment, but for poles at a segment's ends.
  double smooth_low;
  double smooth_high;
  // In here, near zeros, the twin's error is bounded only absolutely, by `weak_error`. A Bessel
  // function has `bessel_slack` instead, and its stretch is one of |x|.
  double weak_low;
  double weak_high;
  double weak_error;
  bool is_bessel;
  bool is_constant_on_evens;  // Outside the smooth stretch. From 2^24 up, every input is one.
  Circular circular;
  // 1 if it is a little larger in size than x/2 near zero, and -1 if a little smaller. Half of the
  // subnormals then give a near tie.
  signed char beside_half;
  // As |x| grows, for positive and for negative x: 1 if it never falls, -1 if it never rises.
  signed char direction[2];
  // For the binade 2^e: the last place of x, in quarter turns modulo 4, as the sum of two 29-bit
  // pieces, whose products with a 24-bit significand are exact, and a remainder.
  double quarter_turns[128][3];
  HankelSeries hankel;
};

enum class Method : unsigned char {
  uniform,     // `value` will do for every input, and rounds beyond doubt.
  polynomial,  // Through five values of the twin, checked at two more.
  circular,    // Our own argument reduction.
  direct,      // The twin at every input.
};

struct Segment {
  Method method;
  Word start;
  double value;
  double slack;
  double coefficients[4];  // Of the offset from the middle, after `value`.

  // No value of the polynomial within the segment is further than this from `value`.
  ULPSCOPE_SHARED double reach() const {
    const double* c = coefficients;
    constexpr double half = segment_size / 2.0;
    return half * (magnitude(c[0]) +
                   half * (magnitude(c[1]) + half * (magnitude(c[2]) + half * magnitude(c[3]))));
  }

  ULPSCOPE_SHARED double polynomial_at(double offset) const {
    const double* c = coefficients;
    return value + offset * (c[0] + offset * (c[1] + offset * (c[2] + offset * c[3])));
  }
};

constexpr double middle_place = (segment_size - 1) / 2.0;

ULPSCOPE_SHARED const double* turns_for(const FunctionFacts& facts, Word input) {
  return facts.quarter_turns[(input >> 23 & 0xff) - 127];
}

// 1: NaN. 2, 3: beyond overflow. 4, 5: far below the smallest subnormal. Otherwise 0.
ULPSCOPE_SHARED int extreme_class(double y) {
  const int sign = static_cast<int>(bits_of(y) >> 63);
  return y != y ? 1 : magnitude(y) > 0x1p129 ? 2 + sign : magnitude(y) < 0x1p-175 ? 4 + sign : 0;
}

// y holds the twin at -2, -1, 0, 1 and 2 steps from the middle, then at -1.625 and 1.625, where the
// error of such a polynomial peaks.
ULPSCOPE_SHARED bool interpolate(const double (&y)[7], Segment& segment) {
  constexpr double step = middle_place / 2;
  const double odd1 = y[3] - y[1];
  const double odd2 = y[4] - y[0];
  const double even1 = (y[3] - y[2]) + (y[1] - y[2]);
  const double even2 = (y[4] - y[2]) + (y[0] - y[2]);
  segment.coefficients[0] = (8 * odd1 - odd2) * (1 / (12 * step));
  segment.coefficients[1] = (16 * even1 - even2) * (1 / (24 * step * step));
  segment.coefficients[2] = (odd2 - 2 * odd1) * (1 / (12 * step * step * step));
  segment.coefficients[3] = (even2 - 4 * even1) * (1 / (24 * step * step * step * step));
  const double size = magnitude(y[2]);
  const double allowed = (relative_tolerance * size + segment.slack) / 4;
  return magnitude(y[0] - y[2]) < size / 8 && magnitude(y[4] - y[2]) < size / 8 &&
         magnitude(segment.polynomial_at(-1.625 * step) - y[5]) <= allowed &&
         magnitude(segment.polynomial_at(1.625 * step) - y[6]) <= allowed;
}

// Whether a polynomial is so flat that it has one normal, correctly rounded result, as cos has near
// 0.
ULPSCOPE_SHARED bool is_flat(const Segment& segment) {
  const double size = magnitude(segment.value);
  const Word from_midpoint = static_cast<Word>(bits_of(size)) % (1U << 29) - ((1U << 28) - 4096);
  return segment.reach() + segment.slack <= size * relative_tolerance / 8 && size > 0x1p-126 &&
         size < 0x1p127 && from_midpoint > 2 * 4096;
}

// CUDA bounds its twins by 7 ULP below 8, and by 5e-12 from there. A CPU's are as good throughout.
ULPSCOPE_SHARED double bessel_slack(Word exponent_field, bool by_twin) {
  const int exponent = static_cast<int>(exponent_field) - 127;
  if (!by_twin) {
    return HankelSeries::absolute_error * power_of_two(-(exponent / 2));
  }
  return is_on_gpu && exponent >= 3 ? 0x1p-36 : 0x1p-46;
}

template <class Twin>
ULPSCOPE_SHARED Segment plan_segment(const FunctionFacts& facts, Word start, const Twin& twin) {
  Segment segment{Method::direct, start, 0, 0, {}};
  const double first = widened(start);
  const double last = widened(start + segment_size - 1);
  const Word field = start >> 23 & 0xff;
  if (field == 0xff) {  // NaNs, and in one segment of each sign an infinity.
    segment.method = first != first ? Method::uniform : Method::direct;
    segment.value = first;
    return segment;
  }
  const bool is_smooth =
      smaller(first, last) >= facts.smooth_low && larger(first, last) <= facts.smooth_high;
  if (const double x = facts.is_bessel ? magnitude(first) : first;
      facts.weak_low <= x && x <= facts.weak_high) {
    segment.slack = facts.is_bessel ? bessel_slack(field, is_smooth) : facts.weak_error;
  }
  if (!is_smooth) {
    segment.method = facts.circular == Circular::no ? Method::direct : Method::circular;
    if (facts.is_constant_on_evens && magnitude(first) >= 0x1p24) {
      segment.value = twin(first);
      segment.method = extreme_class(segment.value) != 0 || is_flat(segment) ? Method::uniform
                                                                             : Method::polynomial;
    }
    return segment;
  }
  const double steps[7] = {-2, -1, 0, 1, 2, -1.625, 1.625};
  double y[7];
  bool uniform = true;
  for (int node = 0; node < 7; ++node) {
    y[node] = twin(first + (last - first) * (0.5 + steps[node] / 4));
    uniform =
        uniform && extreme_class(y[node]) != 0 && extreme_class(y[node]) == extreme_class(y[0]);
  }
  segment.value = y[2];
  if (uniform || interpolate(y, segment)) {
    segment.method = uniform || is_flat(segment) ? Method::uniform : Method::polynomial;
  }
  return segment;
}

// `circular` is as in `facts`. Where it is a constant, only the code for that kind is compiled.
template <class Twin>
ULPSCOPE_SHARED double estimate(const FunctionFacts& facts, Circular circular,
                                const Segment& segment, int place, const Twin& twin) {
  const Word input = segment.start + static_cast<Word>(place);
  if (segment.method == Method::uniform) {
    return segment.value;
  }
  if (segment.method == Method::polynomial) {
    return segment.polynomial_at(place - middle_place);
  }
  return circular != Circular::no && segment.method == Method::circular
             ? circular_at(circular, turns_for(facts, input), facts.hankel, input)
             : twin(widened(input));
}

}  // namespace ulpscope::filter
