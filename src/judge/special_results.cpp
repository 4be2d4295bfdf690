#include "src/judge/special_results.h"

#include <algorithm>

namespace ulpscope {
namespace {

using enum Cause;

template <class Holds>
bool any_operand(const Subject& subject, std::span<const Bits> operands, const Holds& holds) {
  return std::ranges::any_of(operands,
                             [&](Bits bits) { return holds(decode(*subject.format, bits)); });
}

Causes judge_invalid_conversion(const Expected& expected, Bits got) {
  if (expected.exact.is_nan()) {
    return {got == 0 ? nan_to_zero : nan_to_other};
  }
  return {got == expected.rounded.bits ? clamped : not_clamped};
}

Causes judge_nan(const Subject& subject, std::span<const Bits> operands, const Expected& expected,
                 Bits got) {
  const Format& format = subject.result_format();
  const Real result = decode(format, got);
  if (got == expected.rounded.bits) {
    return {};
  }
  if (subject.operation->family == Family::sign) {
    return {got == encode(format, expected.exact.quieted()) ? signalling_nan
                                                            : sign_operation_alters_nan};
  }
  if (result.is_signalling()) {
    return {signalling_nan};
  }
  // Any operand's payload will do (6.2.3), as will any NaN that an invalid step made on the way,
  // and the sign of a NaN result means nothing (6.3).
  const auto carries = [&](const Real& nan) {
    return nan.is_nan() && encode(format, nan.quieted().with_sign(result.negative)) == got;
  };
  const bool may_be_new =
      !any_operand(subject, operands, [](const Real& value) { return value.is_nan(); }) ||
      (operands.size() > 2 || is_compound(subject.operation->family) ? carries(Real::nan())
                                                                     : false);
  return may_be_new || any_operand(subject, operands, carries) ? Causes{} : Causes{payload_lost};
}

}  // namespace

std::optional<Causes> judge_special_result(const Subject& subject, std::span<const Bits> operands,
                                           const Expected& expected, Bits got) {
  const Format& format = subject.result_format();
  if (!expected.rounded.representable) {
    return format.is_integer() ? judge_invalid_conversion(expected, got) : Causes{};
  }
  if (!decode(format, got).is_nan()) {
    return std::nullopt;
  }
  if (decode(format, expected.rounded.bits).is_nan()) {
    return judge_nan(subject, operands, expected, got);
  }
  // fmin(sNaN, 1) is NaN in the 2008 edition and 1 in that of 2019; pow and hypot are alike.
  const Family family = subject.operation->family;
  if ((family == Family::selection || is_approximated(family)) &&
      any_operand(subject, operands, [](const Real& value) { return value.is_signalling(); })) {
    return Causes{signalling_nan};
  }
  return std::nullopt;
}

Flags flag_of_early_tininess(const Batch& batch, std::size_t index) {
  const auto& [exact, rounded] = batch.expected[index];
  const Format& format = batch.subject.result_format();
  const bool is_tiny_only_before =
      (rounded.flags & (flag::inexact | flag::underflow)) == flag::inexact &&
      !format.is_integer() && exact.is_below_normal(format);
  return is_tiny_only_before ? flag::underflow : Flags{};
}

Flags flags_left_open(const Batch& batch, std::size_t index) {
  if (batch.subject.operation->name != "fma") {
    return {};
  }
  const auto operand = [&](std::size_t position) {
    return decode(*batch.subject.format, batch.cases.operand(index, position));
  };
  const bool is_open = operand(2).is_nan() && !operand(2).is_signalling() &&
                       ((operand(0).is_zero() && operand(1).is_infinite()) ||
                        (operand(0).is_infinite() && operand(1).is_zero()));
  return is_open ? flag::invalid : Flags{};
}

}  // namespace ulpscope
