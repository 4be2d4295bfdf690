#pragma once

#include "reference/real.h"
#include "reference/terms.h"

namespace ulpscope {

struct ExactTotal {
  Real value;
  double magnitude;  // The sum of the terms' magnitudes.
};

ExactTotal exact_total(const Format& format, const Terms& terms);

/// `count` terms whose magnitudes add up to about `condition` times their sum. With few terms or
/// a condition number near 1, the match is rough.
Terms conditioned_terms(const Format& format, bool is_dot, std::size_t count, double condition,
                        std::uint64_t seed);

}  // namespace ulpscope
