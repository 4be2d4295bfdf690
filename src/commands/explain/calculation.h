#pragma once

#include "reference/evaluate.h"
#include "src/commands/explain/record/record.h"
#include "src/judge/replays.h"
#include "src/program/expression/expression.h"
#include "src/program/expression/typed_value.h"

namespace ulpscope::explain {

/// An expression in which every node has a format, and every variable and number its bits.
class Calculation {
 public:
  static constexpr std::size_t most_steps = 256;

  /// Throws, pointing at the column, for a variable with no value or an operation with no meaning.
  Calculation(Expression expression, const std::vector<Assignment>& assignments,
              const Format& format, Rounding rounding);

  const Expression& expression() const { return expression_; }
  const Node& node(std::size_t index) const { return expression_.nodes[index]; }
  const Format& format() const { return *format_; }
  const Format& format_of(std::size_t index) const { return *formats_[index]; }
  Rounding rounding() const { return rounding_; }
  Subject subject_of(std::size_t index) const;

  /// The nodes that are operations, in order.
  const std::vector<std::size_t>& steps() const { return steps_; }

  /// The variables, and the numbers that had to be rounded.
  std::vector<StoredValue> stored_values() const;

  /// Each node's value. By default that is rounding after every operation, as written.
  std::vector<Expected> evaluate(const Hypothesis& hypothesis = {}) const;

  /// The fusions that give the expression different forms.
  std::vector<Fusion> fusions() const;

 private:
  /// Which operand of a sum is the product to be fused, if any.
  std::optional<std::size_t> fused_side(std::size_t index, Fusion fusion) const;
  /// The product that a node is, but for its sign, and whether it is negated.
  std::optional<std::pair<std::size_t, bool>> product_in(std::size_t index) const;

  Expression expression_;
  const Format* format_;
  Rounding rounding_;
  std::vector<const Format*> formats_;
  std::vector<TypedValue> leaves_;
  std::vector<std::size_t> steps_;
};

}  // namespace ulpscope::explain
