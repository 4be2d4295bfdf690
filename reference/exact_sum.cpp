#include "reference/exact_sum.h"

#include <algorithm>

namespace ulpscope {

void ExactSum::add_product(const Real& a, const Real& b) {
  const bool negative = a.negative != b.negative;
  if (!a.is_finite() || !b.is_finite()) {
    invalid_ = invalid_ || a.is_nan() || b.is_nan() || a.is_zero() || b.is_zero();
    infinite_[negative ? 1 : 0] = true;
    return;
  }
  if (a.is_zero() || b.is_zero()) {
    return;
  }
  const auto leading_53 = [](const Real& x) {
    return static_cast<std::uint64_t>(x.significand >> 75);
  };
  Bits product = Bits{leading_53(a)} * leading_53(b);
  const int position = a.exponent + b.exponent - 104 - lowest_exponent;
  const int first = position / digit_bits;
  const int shift = position % digit_bits;
  const std::int64_t sign = negative ? -1 : 1;
  digits_[first] += sign * static_cast<std::uint32_t>(product << shift);
  product >>= digit_bits - shift;
  for (int digit = first + 1; digit <= first + 4; ++digit, product >>= digit_bits) {
    digits_[digit] += sign * static_cast<std::uint32_t>(product);
  }
  first_ = std::min(first_, first);
  last_ = std::max(last_, first + 5);  // One more takes the last carry.
}

Real ExactSum::value() const {
  if (invalid_ || (infinite_[0] && infinite_[1])) {
    return Real::nan();
  }
  if (infinite_[0] || infinite_[1]) {
    return Real::infinity(infinite_[1]);
  }
  std::array<std::uint32_t, digit_count> magnitude{};
  const auto carry_out = [&](std::int64_t sign) {
    std::int64_t carry = 0;
    for (int digit = first_; digit <= last_; ++digit) {
      carry += sign * digits_[digit];
      magnitude[digit] = static_cast<std::uint32_t>(carry);
      carry >>= digit_bits;
    }
    return carry;
  };
  const bool negative = carry_out(1) < 0;
  if (negative) {
    carry_out(-1);
  }
  Bits leading = 0;
  int digit = last_;
  for (; digit >= first_ && leading < bit(128 - digit_bits); --digit) {
    leading = leading << digit_bits | magnitude[digit];
  }
  Real sum = Real::scaled(negative, leading, (digit + 1) * digit_bits + lowest_exponent);
  if (digit >= first_) {
    const Bits next = Bits{magnitude[digit]} << leading_zeros(leading);
    sum.significand |= next >> digit_bits;
    sum.sticky = static_cast<std::uint32_t>(next) != 0 ||
                 std::any_of(&magnitude[first_], &magnitude[digit], [](auto x) { return x != 0; });
  }
  return sum;
}

}  // namespace ulpscope
