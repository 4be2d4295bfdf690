#pragma once

#include "src/program/expression/expression.h"
#include "src/program/ir/machine.h"

// Values in real arithmetic. Each number carries a bound on its error, and the precision is doubled
// until those bounds decide every branch and the rounding of every output.
namespace ulpscope {

struct ExactResult {
  std::vector<Real> values;        // One for each output word, or none.
  std::optional<ir::Remark> stop;  // Why there are none.
  /// Whether two values were taken as equal because no precision tried told them apart.
  bool assumes_a_tie = false;
  std::uint64_t instructions = 0;
};

ExactResult exact_value(const ir::Program& program, const Signature& signature,
                        std::span<const Bits> inputs, std::uint64_t limit);

/// `variables` are in the expression's order. Its numbers mean what they say: 0.1 is a tenth.
ExactResult exact_value(const Expression& expression, std::span<const Real> variables,
                        const Format& format);

}  // namespace ulpscope
