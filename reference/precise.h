#pragma once

#include <span>

#include "reference/mpfr_bridge.h"
#include "reference/operation.h"

namespace ulpscope {

/// An operation on real numbers. It rounds toward zero to the precision of `result`, and returns
/// MPFR's ternary value.
using PreciseFormula = int (*)(mpfr_ptr result, std::span<const mpfr_srcptr> operands);

/// Null for a compound, and for what only has a meaning in a format, as nextafter has. A conversion
/// to a floating-point format changes nothing, and one to an integer format knows no limits.
PreciseFormula precise_formula(const Operation& operation);

/// The part of that which library_functions.cpp supplies.
PreciseFormula precise_library_formula(std::string_view name);

/// A number of any precision, cut to the bits that a `Real` holds.
Real leading_bits(mpfr_srcptr value);

template <auto function, std::size_t... positions>
int precisely(mpfr_ptr result, std::span<const mpfr_srcptr> operands) {
  return function(result, operands[positions]..., MPFR_RNDZ);
}

}  // namespace ulpscope
