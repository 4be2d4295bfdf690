#pragma once

#include "reference/real.h"

namespace ulpscope {

/// |got - exact| / ulp(exact), for finite values. The ulp belongs to the exact value's binade and
/// is never below the smallest subnormal; in an integer format it is 1. The quotient is infinite
/// only where it exceeds binary64's range.
double ulp_error(const Format& format, const Real& got, const Real& exact);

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
