#pragma once

#include "reference/rounding.h"

// The ULP error of a result, edge cases included. Every command and the library take it from here.
namespace ulpscope {

/// What errors are measured from: the exact value, unless that overflows the format. Then it is the
/// correctly rounded result, an infinity or the largest number, which nothing could better.
Real error_origin(const Format& format, const Real& exact, Rounding rounding = Rounding::nearest);

/// `ulp_error` against that origin, in which the sign of a zero counts for nothing. Where either is
/// an infinity or a NaN, the error is 0 if `got` is the right one, and otherwise infinite.
double result_error(const Format& format, Bits got, const Real& exact,
                    Rounding rounding = Rounding::nearest);

}  // namespace ulpscope
