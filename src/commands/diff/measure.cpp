#include "src/commands/diff/measure.h"

#include <algorithm>
#include <limits>

#include "reference/measures.h"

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
}

Limits::Limits(const Tolerance& tolerance)
    : is_given(tolerance.is_given()),
      abs(tolerance.abs.value_or(-1)),
      rel(tolerance.rel.value_or(-1)) {
  if (tolerance.max_ulp) {
    steps = *tolerance.max_ulp < 0x1p128 ? static_cast<Bits>(*tolerance.max_ulp) : ~Bits{0};
  }
}

}  // namespace ulpscope::diff
