#include "src/commands/diff/measure.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "reference/measures.h"
#include "reference/rounding.h"

namespace ulpscope::diff {

Difference::Difference(const Format& format, Bits a, Bits b) {
  if (a == b) {
    return;
  }
  const Real x = decode(format, a);
  const Real y = decode(format, b);
  if (!x.is_finite() || !y.is_finite()) {
    category = x.is_nan() && y.is_nan() ? Category::nan_payload : Category::class_change;
    return;
  }
  if (x.is_zero() && y.is_zero()) {
    category = Category::signed_zero;
    return;
  }
  if (x.is_zero() && y.is_below_normal(format)) {
    category = Category::flushed_in_a;
  } else if (y.is_zero() && x.is_below_normal(format)) {
    category = Category::flushed_in_b;
  } else {
    category = Category::value;
  }
  distance = ulp_distance(format, a, b);
  // A difference in a wider format must not vanish below binary64's range.
  abs = std::max(scaled_difference(x, y), std::numeric_limits<double>::denorm_min());
  rel = compare(x.with_sign(false), y.with_sign(false)) < 0 ? relative_error(x, y)
                                                            : relative_error(y, x);
  size_of_b = std::min(std::abs(to_double(y)), std::numeric_limits<double>::max());
}

NumpyLimit::NumpyLimit(const Tolerance& tolerance, const Format& format)
    : is_given(tolerance.rtol || tolerance.atol),
      rtol(tolerance.rtol.value_or(0)),
      atol(tolerance.atol.value_or(0)) {
  if (format == f32 || format == f16) {
    constexpr double passes_all = 0x1p300;
    least_normal_ = std::ldexp(1.0, format.min_exponent);
    extra_bits_ = std::ldexp(1.0, f64.precision - format.precision);
    rtol = rounded(std::min(rtol, passes_all));
    atol = rounded(std::min(atol, passes_all));
  }
}

double NumpyLimit::modulus(double real, double imaginary) const {
  const double size = std::hypot(rounded(std::abs(real)), rounded(std::abs(imaginary)));
  return std::isfinite(size) ? rounded(size) : HUGE_VAL;
}

Limits::Limits(const Tolerance& tolerance, const Format& format)
    : is_given(tolerance.is_given()),
      abs(tolerance.abs.value_or(-1)),
      rel(tolerance.rel.value_or(-1)),
      numpy(tolerance, format) {
  if (tolerance.max_ulp) {
    steps = *tolerance.max_ulp < 0x1p128 ? static_cast<Bits>(*tolerance.max_ulp) : ~Bits{0};
  }
}

}  // namespace ulpscope::diff
