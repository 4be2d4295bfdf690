#pragma once

#include <optional>

#include "reference/rounding.h"

// The two measures. `ulp_error` is a fraction, and compares a result with an exact value.
// `ulp_distance` is a whole number, and compares two encodings.
namespace ulpscope {

/// The exponent of ulp(value), for a finite value. The ulp belongs to the value's binade and is
/// never below the smallest subnormal. In an integer format it is 1.
int ulp_exponent(const Format& format, const Real& value);

/// The error of one result, edge cases included. Every command and the library take it from here.
struct ResultError {
  ResultError(const Format& format, Bits got, const Real& exact,
              Rounding rounding = Rounding::nearest);

  Real value;
  /// What the error is measured from: the exact value, unless that overflows the format. Then it
  /// is the correctly rounded result, an infinity or the largest number, which nothing can better.
  Real origin;
  /// Whether both of those are finite. If not, the error is 0 for the right infinity or for any NaN
  /// where a NaN is due, and is infinite for anything else.
  bool is_measured;
  /// |value - origin| / ulp(origin), in which the sign of a zero counts for nothing. A measured
  /// error is infinite only where the quotient exceeds binary64's range.
  double ulps;

  double absolute() const;
  std::optional<double> ulps_if_measured() const {
    return is_measured ? std::optional(ulps) : std::nullopt;
  }
};

inline double ulp_error(const Format& format, Bits got, const Real& exact,
                        Rounding rounding = Rounding::nearest) {
  return ResultError(format, got, exact, rounding).ulps;
}

/// Whole steps between two encodings, neither a NaN. The zeros are no steps apart.
Bits ulp_distance(const Format& format, Bits a, Bits b);

/// |got - exact| / 2^unit_exponent, for finite values.
double scaled_difference(const Real& got, const Real& exact, int unit_exponent = 0);

/// |got - exact| / |exact|, for finite values.
double relative_error(const Real& got, const Real& exact);

/// Equal as numbers, where any NaN equals any NaN and the zeros are equal.
bool same_value(const Format& format, Bits a, Bits b);

/// Equal bit for bit, except that any NaN equals any NaN.
bool same_but_for_payload(const Format& format, Bits a, Bits b);

}  // namespace ulpscope
