#include "src/commands/sweep/true_expression.h"

#include <algorithm>

#include "reference/decimal.h"
#include "src/commands/sweep/stable_steps.h"
#include "src/program/replay/intervals.h"
#include "support/text.h"

namespace ulpscope::sweep {
namespace {

constexpr long first_precision = 160;
constexpr long last_precision = 16 * first_precision;

/// Throws `ir::Remark` as `Intervals::apply` does.
Intervals::Number interval_of(Intervals& intervals, const Step& step,
                              const std::vector<Intervals::Number>& earlier) {
  if (step.is_number()) {
    return step.numeral.empty() ? intervals.exactly(step.value)
                                : intervals.numeral(step.numeral).value();
  }
  std::vector<Intervals::Number> operands;
  for (const std::size_t operand : step.operands) {
    operands.push_back(earlier[operand]);
  }
  return intervals.apply(*step.operation, operands);
}

/// Empty unless the interval gives the value. At the last precision, one that is narrow and yet
/// holds a zero, a tie or a power of two is taken to be just that, as (x + 0.1) - 0.1 is at 0.
std::optional<Real> value_within(const Intervals& intervals, Intervals::Number whole,
                                 const Format& format, bool is_last) {
  if (intervals.is_exact(whole)) {
    return intervals.value_of(whole);
  }
  const auto [low, high] = intervals.ends_of(whole);
  if (!intervals.is_known(whole)) {
    return std::nullopt;
  }
  const int far_below = format.min_exponent - format.precision - 200;
  if (low.negative != high.negative) {
    return is_last && intervals.is_below(whole, far_below) ? std::optional(Real::zero())
                                                           : std::nullopt;
  }
  const auto [inner, outer] = low.negative ? std::pair(high, low) : std::pair(low, high);
  if (intervals.is_below(whole, far_below) ||
      (inner.is_finite_nonzero() && inner.exponent > format.max_exponent)) {
    Real beyond =
        Real::scaled(low.negative, 1, inner.exponent > 0 ? format.max_exponent + 1 : far_below);
    beyond.sticky = true;
    return beyond;
  }
  if (!intervals.is_good_to(whole, 100)) {
    return std::nullopt;
  }
  // An end that is a short number is a limit, which the value does not reach.
  Real value = outer.sticky ? outer : inner;
  value.sticky = true;
  // A power of two matters as a tie does, because it decides the size of a ULP.
  const bool is_in_one_binade = inner.exponent == value.exponent;
  if (encode(format, low) == encode(format, high) && is_in_one_binade) {
    return value;
  }
  if (!is_last) {
    return std::nullopt;
  }
  if (inner.sticky != outer.sticky) {
    return value;
  }
  Real tie = outer;
  tie.significand &= ~low_bits(64);
  tie.sticky = false;
  return tie;
}

/// For an expression that does not list them. Throws unless their order is plain.
std::vector<std::string> operands_of(const Expression& expression) {
  auto variables = expression.variables;
  std::erase_if(variables, is_constant_name);
  const auto listed = join(variables, ", ");
  if (listed == "b, a") {
    return {"a", "b"};
  }
  if (variables.size() == 2 && listed != "a, b" && listed != "x, y") {
    throw Error(
        "--against has the variables {} and {}; list the function's operands first, in their "
        "order, as in '{}: {}'",
        variables[0], variables[1], listed, excerpt(expression.text));
  }
  return variables;
}

}  // namespace

TrueExpression::TrueExpression(const std::string& text) {
  const auto colon = text.find(':');
  const Expression expression = parse_expression(std::string_view(text).substr(colon + 1));
  const bool is_listed = colon != std::string::npos;
  const auto variables = is_listed ? split(text.substr(0, colon), ", ") : operands_of(expression);
  if (variables.empty() || variables.size() > 2) {
    throw Error("--against {} has {} variables, but a sweep takes one or two", excerpt(text),
                variables.size());
  }
  for (const auto& name : variables) {
    if (parse_expression(name).variables != std::vector{name}) {
      throw Error("--against cannot call an operand {}; choose another name", excerpt(name));
    }
  }
  if (variables.size() == 2 && variables[0] == variables[1]) {
    throw Error("--against lists {} twice", excerpt(variables[0]));
  }
  operation_ = {(is_listed ? join(variables, ", ") + ": " : "") + spell(expression).back(),
                Family::library, variables.size(), nullptr};
  steps_ = stable_steps(expression, variables);
  const Node& root = expression.nodes.back();
  if (root.kind == Node::Kind::call &&
      std::ranges::equal(root.operands, variables, [&](std::size_t operand, const auto& name) {
        return expression.nodes[operand].kind == Node::Kind::variable &&
               expression.nodes[operand].text == name;
      })) {
    plain_call_ = root.operation;
  }
}

std::vector<std::optional<std::pair<Real, Real>>> TrueExpression::constants() const {
  Intervals intervals(first_precision);
  std::vector<Intervals::Number> known(steps_.size());
  std::vector<std::optional<std::pair<Real, Real>>> all(steps_.size());
  for (std::size_t index = 0; index < steps_.size(); ++index) {
    const Step& step = steps_[index];
    if (!step.variable && std::ranges::all_of(step.operands, [&](auto operand) {
          return all[operand].has_value();
        })) {
      try {
        known[index] = interval_of(intervals, step, known);
      } catch (const ir::Remark& remark) {
        throw NoTrueValue(fmt::format("a constant in {} has {}", operation_.name, remark.text));
      }
      all[index] = intervals.ends_of(known[index]);
    }
  }
  return all;
}

Real TrueExpression::value_at(const Format& format, std::span<const Bits> operands) const {
  for (long bits = first_precision; bits <= last_precision; bits *= 2) {
    Intervals intervals(bits);
    std::vector<Intervals::Number> known;
    try {
      for (const Step& step : steps_) {
        known.push_back(step.variable ? intervals.exactly(decode(format, operands[*step.variable]))
                                      : interval_of(intervals, step, known));
      }
    } catch (const ir::Remark&) {
      break;
    }
    if (const auto value = value_within(intervals, known.back(), format, bits == last_precision)) {
      return *value;
    }
  }
  std::vector<std::string> values;
  for (const Bits operand : operands) {
    values.push_back(to_decimal(format, operand));
  }
  throw NoTrueValue(fmt::format(
      "the value of {} at {} cannot be found even with {} bits, because a step there is too large, "
      "or cancels; leave such inputs out with --range, or write the expression in another way",
      operation_.name, join(values, " and "), with_commas(last_precision)));
}

Expected expected_of(const Subject& subject, const TrueExpression* expression,
                     std::span<const Bits> operands) {
  if (expression == nullptr) {
    return evaluate(subject, operands);
  }
  const Real exact = expression->value_at(*subject.format, operands);
  return {exact, round_to(*subject.format, exact, subject.rounding)};
}

}  // namespace ulpscope::sweep
