#pragma once

#include <cstdint>

#include "reference/operation.h"

namespace ulpscope {

/// SplitMix64. The standard distributions differ between libraries, so none is used.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  /// The generator for item `index` of the stream `seed`.
  Random(std::uint64_t seed, std::uint64_t index)
      : state_(Random(seed + Random(index).next()).next()) {}

  std::uint64_t next() {
    std::uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
    return mixed ^ (mixed >> 31);
  }

  Bits bits(int count) {
    const Bits low = next();
    return (count > 64 ? Bits{next()} << 64 | low : low) & low_bits(count);
  }

  /// Both ends included; `low` if `high` is below it.
  int between(int low, int high) {
    const auto span = static_cast<std::uint64_t>(high > low ? high - low + 1 : 1);
    return low + static_cast<int>((next() >> 32) * span >> 32);
  }

  /// From 0 up to, but not including, 1.
  double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }

  bool coin() { return (next() & 1) != 0; }

 private:
  std::uint64_t state_;
};

/// Draws values of one format. Each draw stands in a statement or braced list of its own, because
/// C++ leaves the order of function arguments open and the vectors must not depend on the compiler.
class Sampler : public Random {
 public:
  Sampler(const Format& format, Random random) : Random(random), format_(&format) {}

  const Format& format() const { return *format_; }
  int precision() const { return format_->precision; }

  /// The format's nearest value.
  Real fit(const Real& value) const { return decode(*format_, encode(*format_, value)); }

  /// The value `steps` places further from zero, or nearer if negative.
  Real stepped(const Real& value, int steps) const;
  /// At most two places from `value`.
  Real near(const Real& value) { return stepped(value, between(-2, 2)); }

  /// `width` bits with the top one set: random, or long runs of ones and zeros.
  Bits significand(int width);
  /// A value of either sign whose leading bit is worth 2^exponent, before any underflow.
  Real with_exponent(int exponent);
  Real with_random_sign(const Real& value) { return value.with_sign(coin()); }

  Real any_encoding();
  Real moderate();
  Real uniform(Interval interval);

  /// The exponent for a result: ordinary, at the subnormal edge or at the overflow edge.
  int result_exponent();

 private:
  const Format* format_;
};

/// `value` with its leading bit moved to 2^exponent.
constexpr Real at_exponent(Real value, int exponent) {
  value.exponent = value.is_finite_nonzero() ? exponent : 0;
  return value;
}

}  // namespace ulpscope
