#pragma once

#include "src/program/replay/intervals.h"

namespace ulpscope {

/// Asks for another try at a higher precision.
struct NeedsMoreBits {};

/// The floating-point instructions in real arithmetic.
class ExactNumbers : public ir::Numbers {
 public:
  using Number = ir::Number;

  /// Two values that the precision does not tell apart count as equal if both are known to
  /// `tie_bits`.
  ExactNumbers(long bits, std::optional<int> tie_bits) : intervals_(bits), tie_bits_(tie_bits) {}

  Number leaf(const Format& /*format*/, const Real& value, bool /*is_constant*/) override {
    return intervals_.exactly(value);
  }
  Number apply(const ir::Step& step, std::span<const Number> operands) override {
    return intervals_.apply(*step.instruction->operation, operands);
  }
  ir::Order compare(const ir::Step& step, Number a, Number b) override;
  Bits to_integer(const ir::Step& step, Number operand) override;
  Real value_of(Number number) const override { return intervals_.value_of(number); }
  Real value_to_classify(Number number) const override;

  /// The value, once both ends of its interval round alike and it is good to a billionth of a
  /// place.
  Real decided(Number number, const Format& format) const;

  bool assumes_a_tie() const { return assumes_a_tie_; }
  Intervals& intervals() { return intervals_; }

 private:
  Intervals intervals_;
  std::optional<int> tie_bits_;
  bool assumes_a_tie_ = false;
};

}  // namespace ulpscope
