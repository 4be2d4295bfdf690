#include "src/program/replay/trace_reading.h"

#include <algorithm>

#include "src/program/replay/patterns.h"

namespace ulpscope {
namespace {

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

/// An integer has no number, and nor has the output of a run that stopped.
std::vector<bool> output_among(const ReplayTrace& trace, std::size_t output) {
  std::vector<bool> marked(trace.values.size());
  if (output < trace.run.numbers.size() && trace.run.numbers[output]) {
    marked[*trace.run.numbers[output]] = true;
  }
  return marked;
}

const Operation* operation_of(const TracedValue& step) {
  return step.step.instruction != nullptr ? step.step.instruction->operation : nullptr;
}

bool is_of(const TracedValue& step, Family family) {
  return operation_of(step) != nullptr && operation_of(step)->family == family;
}

bool is_call(const TracedValue& step) {
  return operation_of(step) != nullptr && is_approximated(operation_of(step)->family);
}

template <class Holds>
bool any_operand(const ReplayTrace& trace, const TracedValue& step, const Holds& holds) {
  return std::ranges::any_of(step.inputs(),
                             [&](ir::Number one) { return holds(trace.values[one]); });
}

bool reads_subnormal(const ReplayTrace& trace, const TracedValue& step) {
  const ir::Instruction& instruction = *step.step.instruction;
  const Format& format =
      instruction.operand_format != nullptr ? *instruction.operand_format : *instruction.format;
  return !format.is_integer() && any_operand(trace, step, [&](const TracedValue& one) {
    return one.value.is_below_normal(format);
  });
}

/// Besides chains, compilers regroup a*b + a*c, a / b / c and a * b / c.
bool can_be_regrouped(const ReplayTrace& trace, const TracedValue& step) {
  const auto is_factor = [](const TracedValue& one) { return one.is("mul") || one.is("div"); };
  if (step.is_sum() && is_factor(trace.values[step.operands[0]]) &&
      is_factor(trace.values[step.operands[1]])) {
    return true;
  }
  return chain_in(trace.values, step) || (is_factor(step) && any_operand(trace, step, is_factor));
}

/// Most steps pass an infinity or a NaN on, whatever the compiler assumes. These do not: a test of
/// a NaN or against infinity, and a step that would have a fixed result, such as x * 0 or x - x.
bool depends_on_finiteness(const ReplayTrace& trace, const TracedValue& step) {
  const auto any = [&](const auto& holds) { return any_operand(trace, step, holds); };
  if (step.is_decision() || is_of(step, Family::selection)) {
    return any([](const TracedValue& one) {
      return one.value.is_nan() || (one.is_constant && one.value.is_infinite());
    });
  }
  const bool has_fixed_result =
      (step.arity == 2 && step.operands[0] == step.operands[1] && !step.is("mul")) ||
      any([](const TracedValue& one) { return one.is_constant && one.value.is_zero(); });
  const bool meets_one = any([](const TracedValue& one) { return !one.value.is_finite(); });
  return (has_fixed_result && step.value.is_nan() && !step.is("add")) ||
         (meets_one && (is_call(step) || after_cancelling(trace.values, step)));
}

bool can_act_on(const ReplayTrace& trace, const TracedValue& step, Cause cause) {
  const auto any_value = [&](auto holds) {
    return (!step.is_decision() && holds(step)) || any_operand(trace, step, holds);
  };
  switch (cause) {
    case Cause::contraction:
      return product_in(trace.values, step, 0) || product_in(trace.values, step, 1);
    case Cause::reassociation:
      return can_be_regrouped(trace, step);
    case Cause::reciprocal:
    case Cause::class_change:
      return step.is("div");
    case Cause::approximation:
      return step.is("div") || step.is("sqrt") || step.is("rsqrt");
    case Cause::fast_function:
      return is_call(step) || step.is("sqrt") || step.is("div");
    case Cause::finite_math:
      return depends_on_finiteness(trace, step);
    case Cause::signed_zero:
      return any_value([](const TracedValue& one) { return one.value.is_zero(); });
    case Cause::flushed_input:
      return reads_subnormal(trace, step);
    case Cause::flushed_result:
      return !step.is_decision() && step.value.is_below_normal(*step.step.instruction->format);
    case Cause::excess_precision:
      return is_of(step, Family::arithmetic);
    default:
      return true;
  }
}

/// For each value, about how many binary places a change of it grows by on its way to the output.
/// Empty for one that has no effect there.
std::vector<std::optional<int>> gains_toward(const ReplayTrace& trace, std::size_t output) {
  std::vector<std::optional<int>> gains(trace.values.size());
  if (output < trace.run.numbers.size() && trace.run.numbers[output]) {
    gains[*trace.run.numbers[output]] = 0;
  }
  for (auto index = gains.size(); index-- > 0;) {
    const TracedValue& step = trace.values[index];
    const auto gain = gains[index];
    for (std::size_t side = 0; gain && side < step.inputs().size(); ++side) {
      const Real& own = trace.values[step.operands[side]].value;
      int more = 0;
      if (((step.is("mul") || step.is("fma")) && side < 2) || (step.is("div") && side == 0)) {
        const Real& other = trace.values[step.operands[1 - side]].value;
        if (!other.is_finite_nonzero()) {
          continue;
        }
        more = step.is("div") ? -other.exponent : other.exponent;
      } else if (!step.is_sum() && !step.is("fma") && own.is_finite_nonzero() &&
                 step.value.is_finite_nonzero()) {
        more = step.value.exponent - own.exponent;
      }
      auto& kept = gains[step.operands[side]];
      kept = std::max(kept, std::optional(*gain + more));
    }
  }
  return gains;
}

/// The line of all those `steps` for which `holds` is true, if they are on one.
template <class Holds>
std::optional<ir::Site> only_site(std::span<const TracedValue* const> steps, const Holds& holds) {
  std::optional<ir::Site> site;
  for (const TracedValue* step : steps) {
    const ir::Site& own = step->step.site;
    if (!holds(*step)) {
      continue;
    }
    if (site && (site->line != own.line || site->file != own.file)) {
      return std::nullopt;
    }
    site = site && site != own ? ir::Site{own.file, own.line, 0} : own;
  }
  return site;
}

}  // namespace

std::vector<Divergence> divergences(const ReplayTrace& first, const ReplayTrace& second,
                                    std::size_t output) {
  const auto same_step = [](const TracedValue& a, const TracedValue& b) {
    return a.step.instruction == b.step.instruction;
  };
  // Beyond where the control flow parts, the two have nothing to compare.
  const auto common = static_cast<std::size_t>(
      std::ranges::mismatch(first.values, second.values, same_step).in1 - first.values.begin());
  auto matters = output_among(first, output);
  std::vector<ir::Step> users(common);  // Of a literal, which has no place of its own.
  std::vector<Divergence> found;
  for (auto index = common; index-- > 0;) {
    const std::array sides{&first.values[index], &second.values[index]};
    if (!(matters[index] || sides[0]->is_decision()) || !differ(*sides[0], *sides[1])) {
      continue;
    }
    const bool is_folded = sides[0]->is_folded || sides[1]->is_folded;
    const ir::Step step = sides[0]->step.instruction != nullptr ? sides[0]->step : users[index];
    for (int side = 0; side < 2; ++side) {
      const auto& departure = sides[side]->departure;
      if (sides[side]->is_folded) {
        found.push_back({side, Cause::constant_folding, step, static_cast<ir::Number>(index)});
      } else if (departure && !is_folded) {
        found.push_back({side, *departure, step, static_cast<ir::Number>(index)});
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

std::string Cancellation::text() const {
  return fmt::format(
      "Cancellation: {} leading bits cancel, which magnifies the rounding errors made before.",
      bits);
}

std::optional<Cancellation> worst_cancellation(const ReplayTrace& trace, std::size_t output) {
  constexpr int fewest_bits = 7;
  std::optional<Cancellation> worst;
  const auto gains = gains_toward(trace, output);
  for (auto index = trace.values.size(); index-- > 0;) {
    const TracedValue& step = trace.values[index];
    const auto gain = gains[index];
    if (!gain || !step.is_sum() || !step.value.is_finite() ||
        after_cancelling(trace.values, step)) {
      continue;
    }
    for (const auto operand : step.inputs()) {
      const TracedValue& term = trace.values[operand];
      const int precision = step.step.instruction->format->precision;
      const int bits = step.value.is_zero()
                           ? precision
                           : std::min(precision, term.value.exponent - step.value.exponent);
      const Real& result = trace.values[*trace.run.numbers[output]].value;
      const bool shows = !result.is_finite_nonzero() ||
                         *gain + term.value.exponent - result.exponent >= fewest_bits / 2;
      if (shows && term.is_rounded && term.value.is_finite_nonzero() &&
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
           (after_cancelling(trace.values, step) || recovers_product_error(trace.values, step) ||
            recovers_conversion_error(trace.values, step));
  });
  return found == trace.values.end() ? std::nullopt : std::optional(found->step.site);
}

bool has_step_for(const ReplayTrace& trace, Cause cause) {
  const auto is_computed = [](const TracedValue& one) { return one.step.instruction != nullptr; };
  const auto any_step = [&](const auto& holds) {
    return std::ranges::any_of(
        trace.values, [&](const TracedValue& step) { return is_computed(step) && holds(step); });
  };
  if (cause == Cause::contraction || cause == Cause::reassociation) {
    return any_step([&](const TracedValue& step) { return any_operand(trace, step, is_computed); });
  }
  if (Causes{Cause::reciprocal, Cause::approximation, Cause::fast_function}.contains(cause)) {
    // A compiler may write a power with a division or a root.
    return any_step(
        [&](const TracedValue& step) { return can_act_on(trace, step, cause) || step.is("pow"); });
  }
  return true;
}

Ancestry::Ancestry(const ReplayTrace& trace, std::size_t output) : trace_(trace) {
  auto matters = output_among(trace, output);
  for (auto index = trace.values.size(); index-- > 0;) {
    const TracedValue& step = trace.values[index];
    if (step.step.instruction != nullptr && (matters[index] || step.is_decision())) {
      steps_.push_back(&step);
      for (const auto operand : step.inputs()) {
        matters[operand] = true;
      }
    }
  }
  std::ranges::reverse(steps_);
}

Cause Ancestry::refined(Cause switched) const {
  const auto any_step = [&](const auto& holds) {
    return std::ranges::any_of(steps_, [&](const TracedValue* step) { return holds(*step); });
  };
  const auto reads_subnormal_input = [&](const TracedValue& step) {
    return reads_subnormal(trace_, step) && any_operand(trace_, step, [&](const TracedValue& one) {
             return one.step.instruction == nullptr &&
                    one.value.is_below_normal(*step.step.instruction->format);
           });
  };
  if (switched == Cause::flushed_result && any_step(reads_subnormal_input)) {
    return Cause::flushed_input;
  }
  // No replay of a true reciprocal gave these bits, and the same leave lets a compiler use the
  // CPU's estimate of 1 / sqrt(x).
  const auto is_inverse_root = [&](const TracedValue& step) {
    return (step.is("rsqrt") || (step.is("div") && trace_.values[step.operands[1]].is("sqrt"))) &&
           step.step.instruction->format == &f32;
  };
  if (switched == Cause::reciprocal && any_step(is_inverse_root)) {
    return Cause::approximation;
  }
  return switched == Cause::fast_function && !any_step(is_call) ? Cause::approximation : switched;
}

std::optional<ir::Site> Ancestry::only_site_for(Cause cause, std::string_view call) const {
  return only_site(steps_, [&](const TracedValue& step) {
    return can_act_on(trace_, step, cause) && (call.empty() || step.is(call));
  });
}

}  // namespace ulpscope
