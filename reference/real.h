#pragma once

#include <cstdint>

#include "reference/format.h"

namespace ulpscope {

/// A value free of any format: what an operand means, or a result before it is rounded.
/// A result cut off after some bits, with `sticky` noting the loss, rounds to any precision at
/// least two bits shorter exactly as the infinitely precise result would.
struct Real {
  enum class Class : std::uint8_t { zero, finite, infinite, nan };

  static constexpr Bits top_bit = bit(127);

  /// Finite: the top bit is set and is worth 2^exponent. NaN: the fraction field, left-aligned.
  Bits significand = 0;
  int exponent = 0;
  Class category = Class::zero;
  bool negative = false;
  bool sticky = false;

  static constexpr Real zero(bool negative = false) { return {0, 0, Class::zero, negative}; }
  static constexpr Real infinity(bool negative = false) {
    return {0, 0, Class::infinite, negative};
  }
  static constexpr Real nan() { return {top_bit, 0, Class::nan}; }

  /// magnitude x 2^scale
  static constexpr Real scaled(bool negative, Bits magnitude, int scale = 0) {
    if (magnitude == 0) {
      return zero(negative);
    }
    const int shift = leading_zeros(magnitude);
    return {magnitude << shift, scale + 127 - shift, Class::finite, negative};
  }

  constexpr bool is_zero() const { return category == Class::zero; }
  constexpr bool is_infinite() const { return category == Class::infinite; }
  constexpr bool is_nan() const { return category == Class::nan; }
  constexpr bool is_finite_nonzero() const { return category == Class::finite; }
  constexpr bool is_finite() const { return is_zero() || is_finite_nonzero(); }
  constexpr bool is_signalling() const { return is_nan() && (significand & top_bit) == 0; }
  constexpr bool is_below_normal(const Format& format) const {
    return is_finite_nonzero() && exponent < format.min_exponent;
  }

  constexpr Real with_sign(bool is_negative) const {
    Real copy = *this;
    copy.negative = is_negative;
    return copy;
  }
  constexpr Real operator-() const { return with_sign(!negative); }
  constexpr Real quieted() const {
    Real copy = *this;
    copy.significand |= is_nan() ? top_bit : 0;
    return copy;
  }
};

/// How many values of a floating-point format lie in (0, |x|]. Infinity comes next after the
/// largest.
constexpr Bits steps_from_zero(const Format& format, Bits bits) {
  const Bits fields = (bits & (format.sign_mask() - 1)) >> format.padding_bits;
  if (!format.explicit_leading_bit) {
    return fields;
  }
  return (fields >> format.precision << format.fraction_bits) |
         (fields & low_bits(format.fraction_bits));
}

/// The inverse of `steps_from_zero`.
constexpr Bits from_steps(const Format& format, bool negative, Bits steps) {
  if (format.explicit_leading_bit) {
    const Bits field = steps >> format.fraction_bits;
    steps = (field << format.precision) | (field != 0 ? bit(format.fraction_bits) : 0) |
            (steps & low_bits(format.fraction_bits));
  }
  return (negative ? format.sign_mask() : 0) | (steps << format.padding_bits);
}

constexpr Real decode(const Format& format, Bits bits) {
  const bool sign = (bits & format.sign_mask()) != 0;
  if (format.is_integer()) {
    const bool negative = sign && format.encoding == Encoding::signed_integer;
    return Real::scaled(negative, negative ? bit(format.width) - bits : bits);
  }
  const Bits steps = steps_from_zero(format, bits);
  const Bits fraction = steps & low_bits(format.fraction_bits);
  if (steps > format.max_steps) {
    if (format.encoding == Encoding::nan_only) {
      return Real::nan().with_sign(sign);
    }
    return fraction == 0
               ? Real::infinity(sign)
               : Real{fraction << (128 - format.fraction_bits), 0, Real::Class::nan, sign};
  }
  const auto field = static_cast<int>(steps >> format.fraction_bits);
  if (field == 0) {
    return Real::scaled(sign, fraction, format.min_exponent - format.fraction_bits);
  }
  return {Real::top_bit | (fraction << (127 - format.fraction_bits)),
          field - 1 + format.min_exponent, Real::Class::finite, sign};
}

/// Orders two values that are not NaN: negative, zero or positive. The zeros are equal.
int compare(const Real& a, const Real& b);

/// For messages and tolerances only. Values beyond binary64's range become 0 or infinity.
double to_double(const Real& value);
Real from_double(double value);

}  // namespace ulpscope
