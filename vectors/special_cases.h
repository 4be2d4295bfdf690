#pragma once

#include <vector>

#include "reference/operation.h"

namespace ulpscope {

/// Zeros, ones, range limits, infinities and NaNs, the most telling first. At most `count`.
std::vector<Bits> special_values(const Format& format, std::size_t count);

/// The cases that every run has: special values crossed, and for one operand the neighbours of each
/// point where the result turns zero, subnormal, infinite, NaN or invalid.
std::vector<std::vector<Bits>> special_cases(const Operation& operation, const Format& format);

}  // namespace ulpscope
