#include "reference/measures.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace ulpscope {
namespace {

Bits gap(bool same_sign, Bits a, Bits b) {
  return same_sign ? std::max(a, b) - std::min(a, b) : a + b;
}

Real error_origin(const Format& format, const Real& exact, Rounding rounding) {
  if (format.is_integer() || (exact.is_finite() && exact.exponent < format.max_exponent)) {
    return exact;
  }
  const Rounded correct = round_to(format, exact, rounding);
  const bool overflows = exact.is_infinite() || (correct.flags & flag::overflow) != 0;
  return overflows ? decode(format, correct.bits) : exact;
}

}  // namespace

double scaled_difference(const Real& got, const Real& exact, int unit_exponent) {
  int top = got.is_zero() ? exact.exponent : got.exponent;
  if (!exact.is_zero()) {
    top = std::max(top, exact.exponent);
  }
  // One bit of headroom lets magnitudes of opposite sign add up.
  const auto aligned = [top](const Real& value) {
    const int shift = top - value.exponent + 1;
    return value.is_zero() || shift >= 128 ? 0 : value.significand >> shift;
  };
  const Bits difference = gap(got.negative == exact.negative, aligned(got), aligned(exact));
  return std::ldexp(static_cast<double>(difference), top - 126 - unit_exponent);
}

int ulp_exponent(const Format& format, const Real& value) {
  if (format.is_integer()) {
    return 0;
  }
  const int binade =
      value.is_zero() ? format.min_exponent : std::max(value.exponent, format.min_exponent);
  return binade - format.fraction_bits;
}

ResultError::ResultError(const Format& format, Bits got, const Real& exact, Rounding rounding)
    : value(decode(format, got)),
      origin(error_origin(format, exact, rounding)),
      is_measured(value.is_finite() && origin.is_finite()),
      ulps(std::numeric_limits<double>::infinity()) {
  if (is_measured) {
    ulps = scaled_difference(value, origin, ulp_exponent(format, origin));
  } else if (same_value(format, got, encode(format, origin))) {
    ulps = 0;
  }
}

double ResultError::absolute() const {
  return is_measured ? scaled_difference(value, origin) : ulps;
}

double relative_error(const Real& got, const Real& exact) {
  if (exact.is_zero()) {
    return got.is_zero() ? 0 : std::numeric_limits<double>::infinity();
  }
  return scaled_difference(got, exact, exact.exponent) /
         (static_cast<double>(exact.significand) * 0x1p-127);
}

Bits ulp_distance(const Format& format, Bits a, Bits b) {
  if (format.is_integer()) {
    const Bits offset = format.encoding == Encoding::signed_integer ? format.sign_mask() : 0;
    return gap(true, a ^ offset, b ^ offset);
  }
  return gap(((a ^ b) & format.sign_mask()) == 0, steps_from_zero(format, a),
             steps_from_zero(format, b));
}

bool same_but_for_payload(const Format& format, Bits a, Bits b) {
  return a == b || (decode(format, a).is_nan() && decode(format, b).is_nan());
}

bool same_value(const Format& format, Bits a, Bits b) {
  return same_but_for_payload(format, a, b) || ulp_distance(format, a, b) == 0;
}

}  // namespace ulpscope
