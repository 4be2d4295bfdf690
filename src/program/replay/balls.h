#pragma once

#include <memory>
#include <optional>
#include <span>

#include "src/program/ir/numbers.h"

namespace ulpscope {

/// Real arithmetic at one precision. Each number is a ball: a midpoint, and a radius within which
/// the true value lies. Where a ball is too wide to answer a question, the caller starts again with
/// more bits. This is the source of every exact value that takes more than one operation.
class Balls {
 public:
  using Number = ir::Number;

  explicit Balls(long bits);
  ~Balls();

  Number exactly(const Real& value);
  /// A decimal or hexadecimal numeral. Empty for other text.
  std::optional<Number> numeral(const std::string& text);
  /// Throws `ir::Remark` for an operation that has no meaning on real numbers, and for an argument
  /// whose reduction would take too long.
  Number apply(const Operation& operation, std::span<const Number> operands);

  /// The leading bits of the midpoint.
  Real value_of(Number number) const;
  /// Those of the lower and the upper end.
  std::pair<Real, Real> ends_of(Number number) const;
  bool is_exact(Number number) const;
  /// Whether the radius is below 2^-bits of the midpoint.
  bool is_good_to(Number number, int bits) const;
  /// Whether the whole ball lies within 2^exponent of zero.
  bool is_below(Number number, int exponent) const;

  /// Empty where the balls are too close to tell.
  std::optional<ir::Order> compare(Number a, Number b) const;
  /// Whether both radii are below 2^-bits of |a| + 1.
  bool are_narrow(Number a, Number b, int bits) const;

 private:
  class Arithmetic;
  std::unique_ptr<Arithmetic> arithmetic_;
};

}  // namespace ulpscope
