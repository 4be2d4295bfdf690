#include "vectors/sampler.h"

#include <algorithm>

namespace ulpscope {

Real Sampler::stepped(const Real& value, int steps) const {
  const Bits bits = encode(*format_, value);
  if (format_->is_integer()) {
    return decode(*format_, (bits + static_cast<Bits>(steps)) & low_bits(format_->width));
  }
  const auto moved = static_cast<__int128_t>(steps_from_zero(*format_, bits)) + steps;
  const auto within = std::clamp<__int128_t>(moved, 0, static_cast<__int128_t>(format_->max_steps));
  return decode(*format_, from_steps(*format_, value.negative, static_cast<Bits>(within)));
}

Bits Sampler::significand(int width) {
  Bits pattern = 0;
  if (between(0, 3) != 0) {
    pattern = bits(width);
  } else {
    for (int edges = between(0, 3); edges > 0; --edges) {
      pattern ^= low_bits(between(0, width));
    }
  }
  return pattern | bit(width - 1);
}

Real Sampler::with_exponent(int exponent) {
  const Real magnitude = Real::scaled(false, significand(precision()));
  return fit(with_random_sign(at_exponent(magnitude, exponent)));
}

Real Sampler::any_encoding() {
  if (format_->is_integer()) {
    const Bits pattern = significand(between(1, format_->width));
    return decode(*format_, (coin() ? -pattern : pattern) & low_bits(format_->width));
  }
  const Bits steps = bits(format_->exponent_bits + format_->fraction_bits);
  return decode(*format_, from_steps(*format_, coin(), steps));
}

Real Sampler::moderate() {
  const int reach = std::min(8, format_->max_exponent / 2);
  return with_exponent(between(-reach, reach));
}

Real Sampler::uniform(Interval interval) {
  const double share = static_cast<double>(next() >> 11) * 0x1p-53;
  Real value = from_double(interval.low + share * (interval.high - interval.low));
  value.significand |= value.is_finite_nonzero() ? bits(128 - f64.precision) : 0;
  return fit(value);
}

int Sampler::result_exponent() {
  switch (between(0, 5)) {
    case 0:
      return between(format_->min_exponent - precision() - 1, format_->min_exponent);
    case 1:
      return between(format_->min_exponent - 2, format_->min_exponent);
    case 2:
      return between(format_->max_exponent - 1, format_->max_exponent + 1);
    default:
      return between(std::max(-8, format_->min_exponent), std::min(8, format_->max_exponent));
  }
}

}  // namespace ulpscope
