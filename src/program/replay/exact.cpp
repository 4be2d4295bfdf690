#include "src/program/replay/exact.h"

#include <fmt/core.h>

#include <algorithm>

#include "src/program/replay/exact_numbers.h"

namespace ulpscope {
namespace {

constexpr unsigned fewest_digits = 60;
// Enough for a sum of the squares of binary64's largest and smallest numbers, twice over.
constexpr unsigned most_digits = 3840;

/// A node of an expression that is no variable. `known` has the nodes before it.
ir::Number number_of(const Node& node, const std::vector<ir::Number>& known, Intervals& intervals) {
  if (node.kind == Node::Kind::call) {
    std::vector<ir::Number> operands;
    for (const auto operand : node.operands) {
      operands.push_back(known[operand]);
    }
    return intervals.apply(*node.operation, operands);
  }
  if (node.is_single) {
    return intervals.exactly(decode(f32, encode(f32, node.value)));
  }
  const auto numeral = intervals.numeral(node.text);
  return numeral ? *numeral : intervals.exactly(node.value);
}

/// `attempt` fills in the result, or throws `NeedsMoreBits`. The more digits, the fewer
/// instructions.
template <class Attempt>
ExactResult with_rising_precision(std::uint64_t limit, const Attempt& attempt) {
  for (unsigned digits = fewest_digits; digits <= most_digits; digits *= 2) {
    ExactNumbers exact(digits * 10 / 3 + 1,
                       digits == most_digits ? std::optional(1000) : std::nullopt);
    try {
      ExactResult result = attempt(exact, limit / std::max(1U, digits / (4 * fewest_digits)));
      result.assumes_a_tie = exact.assumes_a_tie();
      return result;
    } catch (const NeedsMoreBits&) {
      continue;
    } catch (const ir::Remark& remark) {
      return {{}, remark};
    }
  }
  return {
      {},
      ir::Remark{ir::Remark::Kind::too_long, {}, fmt::format("more than {} digits", most_digits)},
      false,
      limit};
}

}  // namespace

ExactResult exact_value(const ir::Program& program, const Signature& signature,
                        std::span<const Bits> inputs, std::uint64_t limit) {
  return with_rising_precision(limit, [&](ExactNumbers& exact, std::uint64_t allowed) {
    const auto run = ir::run_case(program, signature, inputs, exact, allowed);
    ExactResult result{{}, run.stop, false, run.instructions};
    for (const auto& parameter : signature.parameters) {
      for (std::size_t left = parameter.elements; parameter.is_output && !run.stop && left > 0;
           --left) {
        const auto word = result.values.size();
        result.values.push_back(run.numbers[word]
                                    ? exact.decided(*run.numbers[word], *parameter.format)
                                    : decode(*parameter.format, run.outputs[word]));
      }
    }
    return result;
  });
}

ExactResult exact_value(const Expression& expression, std::span<const Real> variables,
                        const Format& format) {
  return with_rising_precision(1, [&](ExactNumbers& exact, std::uint64_t /*allowed*/) {
    std::vector<ir::Number> numbers;
    for (const Node& node : expression.nodes) {
      if (node.kind == Node::Kind::variable) {
        const auto place = std::ranges::find(expression.variables, node.text);
        numbers.push_back(
            exact.leaf(format, variables[place - expression.variables.begin()], false));
      } else {
        numbers.push_back(number_of(node, numbers, exact.intervals()));
      }
    }
    return ExactResult{{exact.decided(numbers.back(), format.is_integer() ? f64 : format)}, {}};
  });
}

}  // namespace ulpscope
