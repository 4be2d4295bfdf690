#include "src/commands/check/studies/error_tally.h"

#include <algorithm>
#include <cmath>

#include "reference/measures.h"

namespace ulpscope::check {

double ErrorTally::add(const Format& format, Bits got, const Real& exact, Bits rounded,
                       double magnitude) {
  ++cases;
  misrounded += same_value(format, got, rounded) ? 0 : 1;
  // A sum that overflows and yet has a finite correct result was rounded toward zero.
  const ResultError error(format, got, exact, Rounding::zero);
  if (!error.is_measured || !decode(format, rounded).is_finite()) {
    return 0;
  }
  max_ulp_error = std::max(max_ulp_error, error.ulps);
  max_ulp_distance = std::max(max_ulp_distance, ulp_distance(format, got, rounded));
  if (std::isfinite(magnitude)) {
    // Below the normal range an error is absolute, however small the terms are.
    const double scale = std::max(magnitude, std::ldexp(1.0, format.min_exponent));
    max_scaled_error = std::max(max_scaled_error, error.absolute() / scale);
  }
  return error.ulps;
}

void ErrorTally::merge(const ErrorTally& other) {
  cases += other.cases;
  misrounded += other.misrounded;
  max_ulp_error = std::max(max_ulp_error, other.max_ulp_error);
  max_ulp_distance = std::max(max_ulp_distance, other.max_ulp_distance);
  max_scaled_error = std::max(max_scaled_error, other.max_scaled_error);
}

void ErrorTally::fill(Result& result) const {
  result.cases = cases;
  result.misrounded = misrounded;
  result.max_ulp_error = max_ulp_error;
  result.max_ulp_distance = static_cast<double>(max_ulp_distance);
  result.study->max_scaled_error = max_scaled_error;
}

}  // namespace ulpscope::check
