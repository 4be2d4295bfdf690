#include "reference/real.h"

#include <bit>
#include <tuple>

#include "reference/rounding.h"

namespace ulpscope {

int compare(const Real& a, const Real& b) {
  if (a.is_zero() && b.is_zero()) {
    return 0;
  }
  if (a.negative != b.negative) {
    return a.negative ? -1 : 1;
  }
  const auto order = std::tie(a.category, a.exponent, a.significand, a.sticky) <=>
                     std::tie(b.category, b.exponent, b.significand, b.sticky);
  if (order == 0) {
    return 0;
  }
  return (order < 0) != a.negative ? -1 : 1;
}

double to_double(const Real& value) {
  return std::bit_cast<double>(static_cast<std::uint64_t>(encode(f64, value)));
}

Real from_double(double value) { return decode(f64, std::bit_cast<std::uint64_t>(value)); }

}  // namespace ulpscope
