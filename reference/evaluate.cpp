#include "reference/evaluate.h"

#include <array>
#include <new>

#include "reference/mpfr_bridge.h"

namespace ulpscope {
namespace {

Real unrounded(Arithmetic& arithmetic, Formula formula, const Format* narrowed,
               std::span<const Bits> operands) {
  thread_local std::array<Real, max_arity> values;
  for (std::size_t position = 0; position < operands.size(); ++position) {
    const Real value = arithmetic.loaded(decode(arithmetic.format(), operands[position]));
    values[position] = narrowed != nullptr ? narrowed_to(*narrowed, value) : value;
  }
  return formula(arithmetic, std::span(values).first(operands.size()));
}

/// With the format a constant, `decode` needs no variable 128-bit shifts.
[[gnu::flatten]] Real decode_quickly(const Format& format, Bits bits) {
  if (format == f32) {
    return decode(f32, static_cast<std::uint32_t>(bits));
  }
  return format == f64 ? decode(f64, static_cast<std::uint64_t>(bits)) : decode(format, bits);
}

}  // namespace

Expected evaluate(const Subject& subject, std::span<const Bits> operands) {
  Arithmetic arithmetic(*subject.format, subject.rounding);
  const Real exact = unrounded(arithmetic, subject.operation->formula, nullptr, operands);
  return {exact, arithmetic.delivered(subject.result_format(), exact)};
}

std::vector<Expected> evaluate(const Subject& subject, const Cases& cases) {
  free_caches_with_thread();
  Arithmetic arithmetic(*subject.format, subject.rounding);
  const Format& result_format = subject.result_format();
  std::vector<Real> values(cases.arity());
  std::vector<Expected> answers(cases.size());
  // Values are built in place: copying one that was just written field by field stalls the CPU.
  for (std::size_t index = 0; index < cases.size(); ++index) {
    for (std::size_t position = 0; position < values.size(); ++position) {
      new (&values[position]) Real(decode_quickly(*subject.format, cases.operand(index, position)));
    }
    auto& [exact, rounded] = answers[index];
    new (&exact) Real(subject.operation->formula(arithmetic, values));
    new (&rounded) Rounded(round_to(result_format, exact, subject.rounding));
    rounded.flags |= arithmetic.take_flags();
  }
  return answers;
}

Bits replay(const Subject& subject, Formula formula, const Departures& departures,
            std::span<const Bits> operands) {
  Arithmetic arithmetic(*subject.format, subject.rounding, departures);
  const Real value = unrounded(arithmetic, formula, departures.narrowed, operands);
  return arithmetic.delivered(subject.result_format(), value).bits;
}

Real true_value(const Subject& subject, std::span<const Bits> operands) {
  const Operation& operation = *subject.operation;
  Arithmetic arithmetic(*subject.format, subject.rounding);
  return unrounded(
      arithmetic,
      operation.in_real_arithmetic != nullptr ? operation.in_real_arithmetic : operation.formula,
      nullptr, operands);
}

std::string reference_version() { return std::string("MPFR ") + mpfr_get_version(); }

}  // namespace ulpscope
