#include "reference/result_error.h"

#include <limits>

#include "reference/measures.h"

namespace ulpscope {

Real error_origin(const Format& format, const Real& exact, Rounding rounding) {
  if (format.is_integer() || (exact.is_finite() && exact.exponent < format.max_exponent)) {
    return exact;
  }
  const Rounded correct = round_to(format, exact, rounding);
  const bool overflows = exact.is_infinite() || (correct.flags & flag::overflow) != 0;
  return overflows ? decode(format, correct.bits) : exact;
}

double result_error(const Format& format, Bits got, const Real& exact, Rounding rounding) {
  const Real value = decode(format, got);
  const Real origin = error_origin(format, exact, rounding);
  if (value.is_finite() && origin.is_finite()) {
    return ulp_error(format, value, origin);
  }
  const bool is_right = same_value(format, got, encode(format, origin));
  return is_right ? 0 : std::numeric_limits<double>::infinity();
}

}  // namespace ulpscope
