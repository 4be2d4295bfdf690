#pragma once

#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "reference/evaluate.h"

namespace ulpscope::sweep {

/// One operation on earlier steps, or else a variable or a number.
struct Step {
  const Operation* operation = nullptr;
  std::vector<std::size_t> operands{};
  std::optional<std::size_t> variable{};
  std::string numeral{};  // A decimal that no binary number equals. Otherwise `value` is exact.
  Real value{};

  bool is_number() const { return operation == nullptr && !variable; }
};

/// An expression has no value that MPFR can find. It is no `Error`, which would blame the target.
class NoTrueValue : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// What a user's function is meant to compute, as an expression in real arithmetic. Its variables
/// are the function's operands, and may be listed first, as in "y, x: atan2(y, x)".
class TrueExpression {
 public:
  /// Throws `Error` for text that is no such expression.
  explicit TrueExpression(const std::string& text);

  /// Stands for the expression in a `Subject`, under its text. It has no formula.
  const Operation& operation() const { return operation_; }
  /// The catalogue's operation, if the expression is nothing but a call of one.
  const Operation* plain_call() const { return plain_call_; }

  /// Equal to the expression on real numbers, but rewritten where it would cancel or overflow. The
  /// last is the whole.
  const std::vector<Step>& steps() const { return steps_; }

  /// Bounds on each step that depends on no variable.
  std::vector<std::optional<std::pair<Real, Real>>> constants() const;

  /// Good to 100 bits, and rounds to `format` as the true value does. Throws `NoTrueValue`.
  Real value_at(const Format& format, std::span<const Bits> operands) const;

 private:
  Operation operation_;
  const Operation* plain_call_ = nullptr;
  std::vector<Step> steps_;
};

/// The reference's answer: that of `expression`, unless it is null.
Expected expected_of(const Subject& subject, const TrueExpression* expression,
                     std::span<const Bits> operands);

}  // namespace ulpscope::sweep
