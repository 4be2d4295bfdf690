#include "src/program/replay/exact.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "src/program/replay/intervals.h"

namespace ulpscope {
namespace {

constexpr unsigned fewest_digits = 60;
// Enough for a sum of the squares of binary64's largest and smallest numbers, twice over.
constexpr unsigned most_digits = 3840;

/// Asks for another try with more digits.
struct Undecided {};

/// The floating-point instructions in real arithmetic.
class ExactNumbers : public ir::Numbers {
 public:
  using Number = ir::Number;

  explicit ExactNumbers(unsigned digits)
      : intervals_(digits * 10 / 3 + 1), is_last_try_(digits == most_digits) {}

  Number leaf(const Format& /*format*/, const Real& value, bool /*is_constant*/) override {
    return intervals_.exactly(value);
  }

  Number apply(const ir::Step& step, std::span<const Number> operands) override {
    return intervals_.apply(*step.instruction->operation, operands);
  }

  ir::Order compare(const ir::Step& /*step*/, Number a, Number b) override {
    if (const auto order = intervals_.compare(a, b)) {
      return *order;
    }
    if (!is_last_try_ || !intervals_.is_narrow(a, 1000) || !intervals_.is_narrow(b, 1000)) {
      throw Undecided{};
    }
    assumes_a_tie_ = true;
    return ir::equal;
  }

  Bits to_integer(const ir::Step& step, Number operand) override {
    const Number whole = apply(step, std::array{operand});
    if (!intervals_.is_good_to(whole, 100)) {
      throw Undecided{};
    }
    if (const auto bits = ir::as_integer(*step.instruction, value_of(whole))) {
      return *bits;
    }
    throw ir::undefined_conversion(step, value_of(operand));
  }

  Real value_of(Number number) const override { return intervals_.value_of(number); }

  Real value_to_classify(Number number) const override {
    if (!intervals_.is_known(number)) {
      throw Undecided{};
    }
    return intervals_.value_of(number);
  }

  /// A node of an expression that is no variable. `known` has the nodes before it.
  Number of_node(const Node& node, const std::vector<Number>& known) {
    if (node.kind == Node::Kind::call) {
      std::vector<Number> operands;
      for (const auto operand : node.operands) {
        operands.push_back(known[operand]);
      }
      return intervals_.apply(*node.operation, operands);
    }
    if (node.is_single) {
      return intervals_.exactly(decode(f32, encode(f32, node.value)));
    }
    const auto numeral = intervals_.numeral(node.text);
    return numeral ? *numeral : intervals_.exactly(node.value);
  }

  /// The value, once both ends of its interval round alike and it is good to a billionth of a
  /// place.
  Real decided(Number number, const Format& format) const {
    if (intervals_.is_exact(number)) {
      return value_of(number);
    }
    const auto [low, high] = intervals_.ends_of(number);
    if (intervals_.is_below(number, format.min_exponent - format.precision - 30)) {
      return Real::zero(high.negative && !high.is_zero());
    }
    if (!intervals_.is_good_to(number, format.precision + 30) ||
        encode(format, low) != encode(format, high)) {
      throw Undecided{};
    }
    return value_of(number);
  }

  bool assumes_a_tie() const { return assumes_a_tie_; }

 private:
  Intervals intervals_;
  bool is_last_try_;
  bool assumes_a_tie_ = false;
};

/// `attempt` fills in the result, or throws `Undecided`. The more digits, the fewer instructions.
template <class Attempt>
ExactResult with_rising_precision(std::uint64_t limit, const Attempt& attempt) {
  for (unsigned digits = fewest_digits; digits <= most_digits; digits *= 2) {
    ExactNumbers exact(digits);
    try {
      ExactResult result = attempt(exact, limit / std::max(1U, digits / (4 * fewest_digits)));
      result.assumes_a_tie = exact.assumes_a_tie();
      return result;
    } catch (const Undecided&) {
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
        numbers.push_back(exact.of_node(node, numbers));
      }
    }
    return ExactResult{{exact.decided(numbers.back(), format.is_integer() ? f64 : format)}, {}};
  });
}

}  // namespace ulpscope
