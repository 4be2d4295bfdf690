#include "src/commands/explain/steps.h"

#include <algorithm>

#include "reference/measures.h"
#include "src/commands/explain/storage.h"

namespace ulpscope::explain {
namespace {

/// One operation, with the earlier steps by their numbers.
std::string text_of(const Calculation& calculation, std::size_t index) {
  const auto& steps = calculation.steps();
  Expression alone;
  Node call = calculation.node(index);
  for (auto& operand : call.operands) {
    const auto step = std::ranges::find(steps, operand);
    alone.nodes.push_back(step == steps.end() ? calculation.node(operand)
                                              : Node{Node::Kind::variable, 0,
                                                     fmt::format("#{}", step - steps.begin() + 1)});
    operand = alone.root();
  }
  alone.nodes.push_back(call);
  return spell(alone).back();
}

/// Notes what a sum of two finite terms loses: leading bits that cancel, or a whole term.
void note_losses(Step& step, const Calculation& calculation, std::size_t index,
                 const std::vector<Expected>& values) {
  const auto& operands = calculation.node(index).operands;
  const Format& format = calculation.format_of(index);
  const auto operand = [&](std::size_t position) {
    return decode(format, values[operands[position]].rounded.bits);
  };
  const bool is_fused = step.op == "fma";
  const Real first =
      is_fused ? Arithmetic(format, Rounding::nearest).mul(operand(0), operand(1)) : operand(0);
  const Real second = step.op == "sub" ? -operand(1) : operand(operands.size() - 1);
  const auto& [exact, rounded] = values[index];
  if (!first.is_finite_nonzero() || !second.is_finite_nonzero()) {
    return;
  }
  const Real result = decode(format, rounded.bits);
  if (compare(result, first) == 0 || compare(result, second) == 0) {
    step.absorbed = compare(result, first) == 0 ? "second" : "first";
  } else if (first.negative != second.negative) {
    const int lost = exact.is_zero() ? format.precision
                                     : std::max(first.exponent, second.exponent) - exact.exponent;
    step.cancelled_bits = lost > 0 ? std::optional(lost) : std::nullopt;
  }
}

}  // namespace

std::vector<Step> steps_of(const Calculation& calculation) {
  const auto values = calculation.evaluate();
  std::vector<Step> steps;
  for (const auto index : calculation.steps()) {
    auto& step = steps.emplace_back(
        Step{calculation.node(index).operation->name, text_of(calculation, index),
             describe_delivery(calculation.format_of(index), values[index].exact,
                               values[index].rounded)});
    if (step.op == "add" || step.op == "sub" || step.op == "fma") {
      note_losses(step, calculation, index, values);
    }
  }
  return steps;
}

Flags flags_of(const Calculation& calculation) {
  Flags flags = 0;
  for (const auto& value : calculation.evaluate()) {
    flags |= value.rounded.flags;
  }
  return flags;
}

std::optional<Sides> sides_of(const Calculation& calculation) {
  const Node& whole = calculation.expression().nodes.back();
  if (whole.operation->family != Family::comparison) {
    return std::nullopt;
  }
  const auto values = calculation.evaluate();
  const Format& format = calculation.format_of(whole.operands[0]);
  const auto side = [&](std::size_t position) {
    return to_hex(format, values[whole.operands[position]].rounded.bits);
  };
  return Sides{std::string(format.name), side(0), side(1)};
}

std::vector<Evaluation> fused_outcomes(const Calculation& calculation) {
  const auto fusions = calculation.fusions();
  const auto as_written = calculation.evaluate();
  std::vector<Evaluation> outcomes;
  for (const Fusion fusion : fusions) {
    const auto values = calculation.evaluate({.fusion = fusion});
    const char* of_two = fusion == Fusion::left ? "fused left" : "fused right";
    Evaluation outcome{fusions.size() == 1 ? "fused" : of_two, "exact", ""};
    for (const auto index : calculation.steps()) {
      const Format& format = calculation.format_of(index);
      outcome.steps.push_back(outcome.got = to_hex(format, values[index].rounded.bits));
      if (!outcome.parts_at && !same_but_for_payload(format, values[index].rounded.bits,
                                                     as_written[index].rounded.bits)) {
        outcome.parts_at = outcome.steps.size();
      }
    }
    outcomes.push_back(std::move(outcome));
  }
  return outcomes;
}

}  // namespace ulpscope::explain
