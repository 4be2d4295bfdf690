#pragma once

#include <deque>
#include <map>

#include "src/program/replay/exact_numbers.h"

namespace ulpscope::routine {

/// One value of a calculation. Its operands come before it.
struct Computed {
  const ir::Instruction* instruction = nullptr;  // Null for an input or a literal.
  const Format* format = nullptr;
  std::array<ir::Number, 4> operands{};
  std::uint8_t arity = 0;
  bool is_literal = false;
  bool has_met_nan = false;
  double value = 0;
  std::array<double, 4> slopes{};  // With respect to each operand.
  // To first order, the most that it can move because operations round, and because literals have
  // been rounded.
  double rounding_error = 0;
  double literal_error = 0;

  std::span<const ir::Number> inputs() const { return std::span(operands).first(arity); }
};

/// All that one result depends on, with the result last.
using Calculation = std::vector<Computed>;

/// Real arithmetic that also works out how far rounding can take each value.
class BoundedNumbers : public ExactNumbers {
 public:
  static constexpr std::size_t most_values = 3 << 20;

  explicit BoundedNumbers(long bits) : ExactNumbers(bits, bits / 2) {}

  Number leaf(const Format& format, const Real& value, bool is_constant) override;
  Number apply(const ir::Step& step, std::span<const Number> operands) override;
  ir::Order compare(const ir::Step& step, Number a, Number b) override;

  std::size_t size() const { return all_.size(); }
  const Computed& at(Number number) const { return all_[number]; }
  Calculation calculation_of(Number result) const;

  /// How far the value moves if each literal that is no exact decimal moves by two ULPs. This is
  /// tighter than `literal_error`, as it lets the effects of one literal cancel.
  double literal_slack(Number number);

  /// Whether a comparison, or a rounding to a whole number, is so close that it can come out
  /// otherwise because operations round, or because literals have been rounded.
  bool hangs_on_rounding() const { return hangs_on_rounding_; }
  bool hangs_on_literals() const { return hangs_on_literals_; }

 private:
  double error_of_literal(const Format& format, double value);
  void note_decision(double margin, double rounding_error, double literal_error);

  std::deque<Computed> all_;
  std::map<std::pair<const Format*, double>, double> literal_errors_;
  std::vector<double> slacks_;
  bool hangs_on_rounding_ = false;
  bool hangs_on_literals_ = false;
};

}  // namespace ulpscope::routine
