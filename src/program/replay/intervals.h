#pragma once

#include <memory>
#include <optional>
#include <span>

#include "src/program/ir/numbers.h"

namespace ulpscope {

/// Real arithmetic at one precision. Each number is an interval that holds the true value. Where an
/// interval is too wide to answer a question, the caller starts again with more bits. This is the
/// source of every exact value that takes more than one operation.
class Intervals {
 public:
  using Number = ir::Number;

  explicit Intervals(long bits);
  ~Intervals();

  Number exactly(const Real& value);
  /// A decimal or hexadecimal numeral. Empty for other text.
  std::optional<Number> numeral(const std::string& text);
  /// Throws `ir::Remark` for an operation that has no meaning on real numbers, and for an argument
  /// whose reduction would take too long.
  Number apply(const Operation& operation, std::span<const Number> operands);

  /// False if nothing is known of the value, not even whether it is a NaN.
  bool is_known(Number number) const;
  /// The leading bits of the lower and the upper end.
  std::pair<Real, Real> ends_of(Number number) const;
  /// Those of the end that is further from zero. An interval around a power of two so gives a value
  /// in that power's binade.
  Real value_of(Number number) const;

  bool is_exact(Number number) const;
  /// Whether the width is below 2^-bits of the value.
  bool is_good_to(Number number, int bits) const;
  /// Whether it is below 2^-bits of the value, or below 2^-bits itself.
  bool is_narrow(Number number, int bits) const;
  /// Whether the whole interval lies within 2^exponent of zero.
  bool is_below(Number number, int exponent) const;

  /// Empty where the intervals overlap, and so cannot tell.
  std::optional<ir::Order> compare(Number a, Number b) const;

 private:
  class Store;
  std::unique_ptr<Store> store_;
};

}  // namespace ulpscope
