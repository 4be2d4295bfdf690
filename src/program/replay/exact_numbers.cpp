#include "src/program/replay/exact_numbers.h"

#include <array>

namespace ulpscope {

ir::Order ExactNumbers::compare(const ir::Step& /*step*/, Number a, Number b) {
  if (const auto order = intervals_.compare(a, b)) {
    return *order;
  }
  if (!tie_bits_ || !intervals_.is_narrow(a, *tie_bits_) || !intervals_.is_narrow(b, *tie_bits_)) {
    throw NeedsMoreBits{};
  }
  assumes_a_tie_ = true;
  return ir::equal;
}

Bits ExactNumbers::to_integer(const ir::Step& step, Number operand) {
  const Number whole = apply(step, std::array{operand});
  if (!intervals_.is_good_to(whole, 100)) {
    throw NeedsMoreBits{};
  }
  if (const auto bits = ir::as_integer(*step.instruction, value_of(whole))) {
    return *bits;
  }
  throw ir::undefined_conversion(step, value_of(operand));
}

Real ExactNumbers::value_to_classify(Number number) const {
  if (!intervals_.is_known(number)) {
    throw NeedsMoreBits{};
  }
  return intervals_.value_of(number);
}

Real ExactNumbers::decided(Number number, const Format& format) const {
  if (intervals_.is_exact(number)) {
    return value_of(number);
  }
  const auto [low, high] = intervals_.ends_of(number);
  if (intervals_.is_below(number, format.min_exponent - format.precision - 30)) {
    return Real::zero(high.negative && !high.is_zero());
  }
  if (!intervals_.is_good_to(number, format.precision + 30) ||
      encode(format, low) != encode(format, high)) {
    throw NeedsMoreBits{};
  }
  return value_of(number);
}

}  // namespace ulpscope
