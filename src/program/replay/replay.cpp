#include "src/program/replay/replay.h"

#include <algorithm>

#include "src/program/replay/patterns.h"

namespace ulpscope {
namespace {

using enum Cause;
using ir::Number;

Real rounded_to(const Format& format, const Real& value) {
  return decode(format, encode(format, value));
}

/// The operation's result, where the operands fit `format` or are only converted.
Rounded evaluated(const Operation& operation, const Format& format, std::span<const Real> operands,
                  ResultFlush flush = ResultFlush::none) {
  Arithmetic arithmetic(format, Rounding::nearest, {.flush_results = flush});
  return arithmetic.delivered(format, operation.formula(arithmetic, operands));
}

/// How a double came from floats, which matters where C++'s rules or a flag keep it a float.
enum class Width : std::uint8_t { declared, promoted, demoted };

class Replayer : public ir::Numbers {
 public:
  Replayer(const ReplayRules& rules, ReplayTrace& trace)
      : rules_(rules), values_(trace.values), remarks_(trace.remarks) {}

  Number leaf(const Format& format, const Real& value, bool is_constant) override {
    TracedValue traced{.value = value, .is_constant = is_constant};
    const bool is_single = rules_.single_literals && is_constant && format == f64;
    if (is_single) {
      depart(traced, narrowed_operands, rounded_to(f32, value));
    }
    return add(traced, is_single ? Width::demoted : Width::declared);
  }

  Number apply(const ir::Step& step, std::span<const Number> numbers) override {
    const Operation& operation = *step.instruction->operation;
    const Format& declared = *step.instruction->format;
    TracedValue traced = begin(step, numbers);
    std::array<Real, 4> storage;
    const auto operands = std::span(storage).first(numbers.size());
    std::ranges::transform(numbers, operands.begin(), [&](Number one) { return value_of(one); });
    const bool converts = operation.family == Family::conversion;
    const auto fit = [&](const Format& format) {
      for (Real& operand : operands) {
        operand = converts ? operand : rounded_to(format, operand);
      }
    };
    const auto [format, width] = working_format(traced);
    const auto as_given = storage;
    if (*format != declared || rules_.registers != nullptr) {
      fit(declared);
    }
    const auto plain = evaluated(operation, declared, operands);
    traced.value = decode(declared, plain.bits);
    traced.is_rounded = traced.is_rounded || (plain.flags & flag::inexact) != 0;
    traced.format = format;
    if (step.instruction == rules_.exempt) {
      return add(traced, width);
    }
    if (*format != declared) {
      storage = as_given;
      fit(*format);
      depart(traced, rules_.single_literals ? narrowed_operands : excess_precision,
             decode(*format, evaluated(operation, *format, operands).bits));
    }
    flush(traced, *format, operands);
    narrow(traced, *format, operands);
    ask_target(traced, *format, operands);
    rewrite(traced, *format);
    choose_zero(traced, operands);
    return add(traced, width);
  }

  ir::Order compare(const ir::Step& step, Number a, Number b) override {
    const auto order_of = [](const Real& first, const Real& second) {
      const int order = first.is_nan() || second.is_nan() ? 2 : ulpscope::compare(first, second);
      if (first.is_nan() || second.is_nan()) {
        return ir::unordered;
      }
      if (order == 0) {
        return ir::equal;
      }
      return order < 0 ? ir::less : ir::greater;
    };
    const Format& format = *step.instruction->format;
    TracedValue traced = begin(step, std::array{a, b});
    traced.value = Real::scaled(false, order_of(value_of(a), value_of(b)));
    const auto order = step.instruction == rules_.exempt
                           ? order_of(value_of(a), value_of(b))
                           : order_of(loaded(format, value_of(a)), loaded(format, value_of(b)));
    depart(traced, flushed_input, Real::scaled(false, order));
    add(traced, Width::declared);
    return order;
  }

  Bits to_integer(const ir::Step& step, Number operand) override {
    const Real value = value_of(operand);
    const auto valid = ir::as_integer(*step.instruction, round_to_integral(value, Rounding::zero));
    const Bits bits = valid ? *valid : invalid_conversion(*step.instruction, value);
    TracedValue traced = begin(step, std::array{operand});
    traced.value = Real::scaled(false, bits & low_bits(step.instruction->width));
    if (!valid) {
      remark(ir::undefined_conversion(step, value));
      if (value.is_nan()) {
        traced.departure = bits == 0 ? nan_to_zero : nan_to_other;
      } else {
        traced.departure = rules_.invalid_conversion < 2 ? clamped : not_clamped;
      }
    }
    add(traced, Width::declared);
    return bits;
  }

  Real value_of(Number number) const override { return values_[number].value; }

  void assign(Number number, const Format& format) override {
    widths_[number] = format == f64 ? Width::declared : widths_[number];
    if (rules_.assignments_round) {
      values_[number].value = rounded_to(format, values_[number].value);
    }
  }

 private:
  TracedValue begin(const ir::Step& step, std::span<const Number> numbers) const {
    TracedValue traced{.step = step, .value = {}, .is_constant = true};
    for (const Number number : numbers) {
      traced.operands.at(traced.arity++) = number;
      traced.is_constant = traced.is_constant && values_[number].is_constant;
      traced.is_rounded = traced.is_rounded || values_[number].is_rounded;
    }
    return traced;
  }

  Number add(const TracedValue& traced, Width width) {
    values_.push_back(traced);
    widths_.push_back(width);
    return static_cast<Number>(values_.size() - 1);
  }

  static void depart(TracedValue& traced, Cause cause, const Real& value) {
    if (!is_same(traced.value, value)) {
      traced.value = value;
      traced.departure = cause;
    }
  }

  void remark(const ir::Remark& made) {
    if (std::ranges::count(remarks_, made.kind, &ir::Remark::kind) == 0) {
      remarks_.push_back(made);
    }
  }

  std::pair<const Format*, Width> working_format(const TracedValue& traced) const {
    const ir::Instruction& instruction = *traced.step.instruction;
    const Format* format = instruction.format;
    const Family family = instruction.operation->family;
    const bool is_call = instruction.operation->provider != Provider::operators ||
                         traced.is("sqrt") || traced.is("abs") || traced.is("fma");
    if (*format == f80 && rules_.long_double != nullptr) {
      return {rules_.long_double, Width::declared};
    }
    if (family == Family::conversion) {
      const bool was_narrow =
          *instruction.operand_format == f32 || instruction.opcode == ir::Opcode::from_integer;
      return {format, *format == f64 && was_narrow ? Width::promoted : Width::declared};
    }
    const auto count = [&](Width width) {
      return std::ranges::count(traced.inputs(), width, [&](Number one) { return widths_[one]; });
    };
    if (*format == f64 && count(Width::declared) == 0 &&
        (is_call ? rules_.float_overloads : count(Width::demoted) != 0)) {
      return {&f32, Width::demoted};
    }
    const bool is_wider = rules_.registers != nullptr && *format != f128 &&
                          (!is_call || traced.is("sqrt") || traced.is("abs"));
    return {is_wider ? rules_.registers : format, Width::declared};
  }

  ResultFlush flush_of(const Format& format) const {
    return format == f32 || (format == f64 && !rules_.flushes_only_binary32) ? rules_.flush
                                                                             : ResultFlush::none;
  }

  Real loaded(const Format& format, const Real& value) const {
    return flush_of(format) != ResultFlush::none && value.is_below_normal(format)
               ? Real::zero(value.negative)
               : value;
  }

  Real result_of(const char* name, const Format& format, std::vector<Real> operands) const {
    for (Real& operand : operands) {
      operand = loaded(format, operand);
    }
    return decode(format,
                  evaluated(*find_operation(name), format, operands, flush_of(format)).bits);
  }

  void flush(TracedValue& traced, const Format& format, std::span<const Real> given) const {
    const ir::Instruction& instruction = *traced.step.instruction;
    const Operation& operation = *instruction.operation;
    if (rules_.flush == ResultFlush::none || operation.family == Family::sign) {
      return;
    }
    std::vector<Real> operands;
    for (const Real& operand : given) {
      operands.push_back(loaded(*instruction.operand_format, operand));
    }
    depart(traced, flushed_input, decode(format, evaluated(operation, format, operands).bits));
    depart(traced, flushed_result,
           decode(format, evaluated(operation, format, operands, flush_of(format)).bits));
  }

  void narrow(TracedValue& traced, const Format& format, std::span<const Real> x) const {
    if (const Format* narrow = rules_.narrowed_factors; narrow != nullptr && traced.is("mul")) {
      depart(traced, narrowed_operands,
             result_of("mul", format, {narrowed_to(*narrow, x[0]), narrowed_to(*narrow, x[1])}));
    }
    if (rules_.narrowed_sums != nullptr && traced.is_sum()) {
      depart(traced, narrowed_operands, narrowed_to(*rules_.narrowed_sums, traced.value));
    }
  }

  void ask_target(TracedValue& traced, const Format& format, std::span<const Real> operands) const {
    const Operation& operation = *traced.step.instruction->operation;
    const bool is_call = is_approximated(operation.family);
    // Where same-math's result is not the correctly rounded one, the replay shows nothing.
    if (!rules_.own || traced.step.instruction->is_same_math ||
        !(is_call || (rules_.own_division && (traced.is("div") || traced.is("sqrt"))))) {
      return;
    }
    const auto own = rules_.own(operation, format, operands);
    if (own && traced.is_constant && rules_.folds_calls) {
      traced.is_folded = !is_same(traced.value, *own);
    } else if (own) {
      const bool is_fast =
          rules_.fast_calls && format == f32 && operation.provider != Provider::cuda_library;
      const auto kind_of_call = is_fast ? fast_function : math_library;
      depart(traced, is_call ? kind_of_call : approximation, *own);
    }
  }

  Real value_of(const Term& term) const {
    return term.negated ? -value_of(term.number) : value_of(term.number);
  }

  void fuse(TracedValue& traced, const Format& format, int preferred) const {
    for (const int side : {preferred, 1 - preferred}) {
      if (const auto factors = product_in(values_, traced, side)) {
        const Term addend{traced.operands[1 - side], side == 0 && traced.is("sub")};
        return depart(
            traced, contraction,
            result_of("fma", format,
                      {value_of((*factors)[0]), value_of((*factors)[1]), value_of(addend)}));
      }
    }
  }

  void rewrite(TracedValue& traced, const Format& format) const {
    const auto found = rules_.rewrites.find(traced.step.instruction);
    const StepRewrite how = found == rules_.rewrites.end() ? StepRewrite::none : found->second;
    const Real first = value_of(traced.operands[0]);
    const TracedValue& second = values_[traced.operands[1]];
    if (how == StepRewrite::fuse_first || how == StepRewrite::fuse_second) {
      fuse(traced, format, how == StepRewrite::fuse_first ? 0 : 1);
    } else if (how == StepRewrite::cancel) {
      if (const auto left = after_cancelling(values_, traced)) {
        depart(traced, reassociation, value_of(*left));
      }
    } else if (how == StepRewrite::regroup || how == StepRewrite::regroup_other) {
      if (const auto terms = chain_in(values_, traced)) {
        const char* name = traced.is_sum() ? "add" : "mul";
        const int kept = how == StepRewrite::regroup ? 0 : 1;
        const Real inner =
            result_of(name, format, {value_of((*terms)[1 - kept]), value_of((*terms)[2])});
        depart(traced, reassociation, result_of(name, format, {value_of((*terms)[kept]), inner}));
      }
    } else if (how == StepRewrite::reciprocal) {
      const Real inverse = result_of("rcp", format, {second.value});
      depart(traced, reciprocal, result_of("mul", format, {first, inverse}));
    } else if (how == StepRewrite::inverse_root && second.is("sqrt") && rules_.own) {
      if (const auto inverse = rules_.own(*find_operation("rsqrt"), format,
                                          std::array{value_of(second.operands[0])})) {
        depart(traced, approximation, result_of("mul", format, {first, *inverse}));
      }
    }
  }

  void choose_zero(TracedValue& traced, std::span<const Real> x) {
    if (traced.step.instruction->operation->family != Family::selection || !x[0].is_zero() ||
        !x[1].is_zero() || x[0].negative == x[1].negative) {
      return;
    }
    remark({ir::Remark::Kind::unspecified, traced.step.site,
            traced.step.instruction->operation->name +
                " of -0 and +0 may return either zero (C17 F.10.9.2)"});
    if (rules_.tied_zero != 0) {
      depart(traced, either_zero, x[rules_.tied_zero - 1]);
    }
  }

  /// 0: clamped, and NaN is 0, as on AArch64 and GPUs. 1: but NaN is the top bit, as a GPU has it
  /// for 64 bits. 2: always the top bit, as on x86. 3: the low bits of that conversion to 64 bits.
  Bits invalid_conversion(const ir::Instruction& instruction, const Real& value) const {
    const Bits top = bit(instruction.width - 1);
    const int way = rules_.invalid_conversion;
    if (way == 3) {
      const ir::Instruction wide{.opcode = instruction.opcode, .width = 64, .is_signed = true};
      return ir::as_integer(wide, round_to_integral(value, Rounding::zero)).value_or(bit(63));
    }
    if (way == 2 || value.is_nan()) {
      return way == 0 ? 0 : top;
    }
    if (instruction.is_signed) {
      return value.negative ? top : top - 1;
    }
    return value.negative ? 0 : 2 * top - 1;
  }

  const ReplayRules& rules_;
  std::vector<TracedValue>& values_;
  std::vector<ir::Remark>& remarks_;
  std::vector<Width> widths_;
};

}  // namespace

bool is_same(const Real& a, const Real& b) {
  return a.is_nan() || b.is_nan() ? a.is_nan() == b.is_nan()
                                  : a.negative == b.negative && compare(a, b) == 0;
}

std::unique_ptr<ir::Numbers> replaying_numbers(const ReplayRules& rules, ReplayTrace& trace) {
  return std::make_unique<Replayer>(rules, trace);
}

ReplayTrace replay_case(const ir::Program& program, const Signature& signature,
                        std::span<const Bits> inputs, const ReplayRules& rules,
                        std::uint64_t limit) {
  ReplayTrace trace;
  Replayer replayer(rules, trace);
  trace.run = ir::run_case(program, signature, inputs, replayer, limit);
  return trace;
}

}  // namespace ulpscope
