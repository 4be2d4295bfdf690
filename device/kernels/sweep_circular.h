// The circular and Bessel functions of a large binary32 argument, each within 2^-50, after an
// argument reduction of our own.
#pragma once

#include "judge_common.h"

namespace ulpscope::filter {

enum class Circular : unsigned char { no, sine, cosine, tangent, j0, j1, y0, y1 };

// Hankel's series for a Bessel function's modulus and phase (NIST DLMF 10.18), in powers of 1/x^2.
struct HankelSeries {
  static constexpr int terms = 9;
  static constexpr double least_argument = 32;  // The first terms left out are then below 2^-60.
  // Near its zeros, the function is within this, divided by sqrt |x|.
  static constexpr double absolute_error = 0x1p-55;

  double square[terms];  // Of the modulus, times x.
  double lag[terms];     // What the phase adds to a circular function's, times x, in quarter turns.
};

// An angle as a whole number of steps, whose parity is `odd`'s leading bit, and a rest in quarter
// turns.
struct ReducedAngle {
  double rest;
  Wide odd;

  // `turns` is the last place of the input in quarter turns; the angle is |x| plus `shift` of them.
  // A step is `step` quarter turns. Only the last addition rounds a rest that is near zero.
  ULPSCOPE_SHARED ReducedAngle(const double* turns, Word input, double shift, double step) {
    const double to_steps = 0x1.8p52 * step;
    const double significand = double_of(bits_of(0x1p52) | (input & 0x7fffff) | 0x800000) - 0x1p52;
    const double high = significand * turns[0] + shift;
    const double nearest = significand * turns[1] + high + to_steps;
    rest = high - (nearest - to_steps) + significand * turns[1] + significand * turns[2];
    odd = bits_of(nearest) << 63;
  }
};

// sin(t pi/2) for |t| <= 1: its Taylor series, economised with Chebyshev polynomials to 2^-52.
ULPSCOPE_SHARED double sine_of_quarter_turns(double t) {
  const double s = t * t;
  double sum = -0x1.62909cb7f9ba4p-31;
  sum = sum * s + 0x1.e89f75205d687p-25;
  sum = sum * s - 0x1.e30631dac267ap-19;
  sum = sum * s + 0x1.50783270951fep-13;
  sum = sum * s - 0x1.32d2cce1eaf05p-8;
  sum = sum * s + 0x1.466bc677522e2p-4;
  sum = sum * s - 0x1.4abbce625bd84p-1;
  return (sum * s + 0x1.921fb54442d17p+0) * t;
}

// The eighth convergent of Lambert's continued fraction, good to 2^-50 within an eighth of a turn.
ULPSCOPE_SHARED double tangent_of(const ReducedAngle& angle) {
  const double x = angle.rest * 1.5707963267948966;
  const double s = x * x;
  const double above = x * (2027025 + s * (-270270 + s * (6930 - s * 36)));
  const double below = 2027025 + s * (-945945 + s * (51975 + s * (s - 630)));
  const Wide swap = (bits_of(above) ^ bits_of(below)) & (0 - (angle.odd >> 63));
  return double_of(bits_of(above) ^ swap ^ angle.odd) / double_of(bits_of(below) ^ swap);
}

ULPSCOPE_SHARED double bessel_of(const ReducedAngle& angle, Word input,
                                 const HankelSeries& series) {
  const double r = 1 / magnitude(widened(input));
  double square = 0;
  double lag = 0;
  for (int term = HankelSeries::terms - 1; term >= 0; --term) {
    square = square * (r * r) + series.square[term];
    lag = lag * (r * r) + series.lag[term];
  }
  return square_root(square * r) * sine_of_quarter_turns(angle.rest + lag * r);
}

ULPSCOPE_SHARED double circular_at(Circular kind, const double* turns, const HankelSeries& series,
                                   Word input) {
  const bool is_odd = kind == Circular::sine || kind == Circular::tangent || kind == Circular::j1;
  const Wide mirror = is_odd ? static_cast<Wide>(input >> 31) << 63 : 0;
  if (kind == Circular::tangent) {
    return double_of(bits_of(tangent_of({turns, input, 0, 1})) ^ mirror);
  }
  // Each of the others is a sine, so many quarter turns ahead.
  const double shift = kind == Circular::sine     ? 0
                       : kind == Circular::cosine ? 1
                       : kind == Circular::j0     ? 0.5
                       : kind == Circular::y1     ? -1.5
                                                  : -0.5;
  const ReducedAngle angle(turns, input, shift, 2);
  const double size = kind == Circular::sine || kind == Circular::cosine
                          ? sine_of_quarter_turns(angle.rest)
                          : bessel_of(angle, input, series);
  return double_of(bits_of(size) ^ angle.odd ^ mirror);
}

}  // namespace ulpscope::filter
