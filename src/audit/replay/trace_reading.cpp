#include "src/audit/replay/trace_reading.h"

#include <algorithm>

#include "src/audit/replay/patterns.h"

namespace ulpscope {
namespace {

/// Comparisons and conversions to integers act through the control flow, and have no users.
bool is_decision(const TracedValue& traced) {
  const ir::Instruction* instruction = traced.step.instruction;
  return instruction != nullptr && (instruction->opcode == ir::Opcode::compare ||
                                    instruction->opcode == ir::Opcode::to_integer);
}

/// Whether two values of one step lead to different things: for a comparison, different answers.
bool differ(const TracedValue& a, const TracedValue& b) {
  if (a.step.instruction != nullptr && a.step.instruction->opcode == ir::Opcode::compare) {
    const auto holds = [](const TracedValue& one) {
      return (static_cast<unsigned>(to_double(one.value)) & one.step.instruction->variant) != 0;
    };
    return holds(a) != holds(b);
  }
  return !is_same(a.value, b.value);
}

std::vector<bool> outputs_among(const ReplayTrace& trace) {
  std::vector<bool> marked(trace.values.size());
  for (const auto& number : trace.run.numbers) {
    if (number) {
      marked[*number] = true;
    }
  }
  return marked;
}

bool can_act_on(const ReplayTrace& trace, const TracedValue& step, Cause cause) {
  const auto any_value = [&](auto holds) {
    return holds(step.value) || std::ranges::any_of(step.inputs(), [&](ir::Number one) {
             return holds(trace.values[one].value);
           });
  };
  const bool is_call = is_approximated(step.step.instruction->operation->family);
  switch (cause) {
    case Cause::contraction:
      return product_in(trace.values, step, 0) || product_in(trace.values, step, 1);
    case Cause::reassociation:
      return chain_in(trace.values, step).has_value();
    case Cause::reciprocal:
    case Cause::class_change:
      return step.is("div");
    case Cause::approximation:
      return step.is("div") || step.is("sqrt");
    case Cause::fast_function:
      return is_call || step.is("sqrt") || step.is("div");
    case Cause::finite_math:
      return any_value([](const Real& value) { return !value.is_finite(); });
    case Cause::signed_zero:
      return any_value([](const Real& value) { return value.is_zero(); });
    default:
      return true;
  }
}

}  // namespace

std::vector<Parting> partings(const ReplayTrace& first, const ReplayTrace& second) {
  const auto same_step = [](const TracedValue& a, const TracedValue& b) {
    return a.step.instruction == b.step.instruction;
  };
  // Beyond where the control flow parts, the two have nothing to compare.
  const auto common = static_cast<std::size_t>(
      std::ranges::mismatch(first.values, second.values, same_step).in1 - first.values.begin());
  auto matters = outputs_among(first);
  std::vector<ir::Step> users(common);  // Of a literal, which has no place of its own.
  std::vector<Parting> found;
  for (auto index = common; index-- > 0;) {
    const std::array sides{&first.values[index], &second.values[index]};
    if (!(matters[index] || is_decision(*sides[0])) || !differ(*sides[0], *sides[1])) {
      continue;
    }
    const bool is_folded = sides[0]->is_folded || sides[1]->is_folded;
    const ir::Step step = sides[0]->step.instruction != nullptr ? sides[0]->step : users[index];
    for (int side = 0; side < 2; ++side) {
      const auto& departure = sides[side]->departure;
      if (sides[side]->is_folded) {
        found.push_back({side, Cause::constant_folding, step});
      } else if (departure && !is_folded) {
        found.push_back({side, *departure, step});
      }
    }
    // A fused or regrouped step reads past its operands, whose own values may be equal.
    for (const auto operand : sides[0]->inputs()) {
      matters[operand] = true;
      users[operand] = step;
      for (const auto earlier : first.values[operand].inputs()) {
        matters[earlier] = matters[earlier] || sides[0]->departure || sides[1]->departure;
      }
    }
  }
  std::ranges::reverse(found);
  return found;
}

std::optional<Cancellation> worst_cancellation(const ReplayTrace& trace) {
  constexpr int fewest_bits = 7;
  std::optional<Cancellation> worst;
  auto matters = outputs_among(trace);
  for (auto index = trace.values.size(); index-- > 0;) {
    const TracedValue& step = trace.values[index];
    for (const auto operand : step.inputs()) {
      matters[operand] = matters[operand] || matters[index] || is_decision(step);
    }
    if (!matters[index] || !step.is_sum() || !step.value.is_finite() ||
        after_cancelling(trace.values, step)) {
      continue;
    }
    for (const auto operand : step.inputs()) {
      const TracedValue& term = trace.values[operand];
      const int precision = step.step.instruction->format->precision;
      const int bits = step.value.is_zero()
                           ? precision
                           : std::min(precision, term.value.exponent - step.value.exponent);
      if (term.is_rounded && term.value.is_finite_nonzero() &&
          bits >= (worst ? worst->bits : fewest_bits)) {
        worst = {step.step.site, bits};
      }
    }
  }
  return worst;
}

std::optional<ir::Site> relies_on_rounding(const ReplayTrace& trace) {
  const auto found = std::ranges::find_if(trace.values, [&](const TracedValue& step) {
    return !step.is_constant &&
           (after_cancelling(trace.values, step) || recovers_product_error(trace.values, step));
  });
  return found == trace.values.end() ? std::nullopt : std::optional(found->step.site);
}

std::optional<ir::Site> only_site_for(const ReplayTrace& trace, Cause cause) {
  std::optional<ir::Site> site;
  for (const TracedValue& step : trace.values) {
    if (step.step.instruction == nullptr || !can_act_on(trace, step, cause)) {
      continue;
    }
    // What is assumed not to occur goes wrong from where it first does.
    if (cause == Cause::finite_math) {
      return step.step.site;
    }
    if (site && (site->line != step.step.site.line || site->file != step.step.site.file)) {
      return std::nullopt;
    }
    site = site && site != step.step.site ? ir::Site{site->file, site->line, 0} : step.step.site;
  }
  return site;
}

}  // namespace ulpscope
