#include "src/program/ir/numbers.h"

#include <fmt/core.h>

namespace ulpscope::ir {

std::optional<Bits> as_integer(const Instruction& instruction, const Real& whole) {
  if (whole.is_zero()) {
    return 0;
  }
  if (!whole.is_finite() || whole.exponent >= instruction.width) {
    return std::nullopt;
  }
  const Bits magnitude = whole.significand >> (127 - whole.exponent);
  const bool fits = instruction.is_signed
                        ? magnitude <= low_bits(instruction.width - 1) + (whole.negative ? 1 : 0)
                        : !whole.negative;
  return fits ? std::optional(whole.negative ? -magnitude : magnitude) : std::nullopt;
}

Remark undefined_conversion(const Step& step, const Real& operand) {
  return {Remark::Kind::undefined, step.site,
          fmt::format("{} is converted to a {}-bit {}integer, which cannot hold it (C17 6.3.1.4)",
                      operand.is_nan() ? "NaN" : fmt::format("{:g}", to_double(operand)),
                      step.instruction->width, step.instruction->is_signed ? "" : "unsigned ")};
}

}  // namespace ulpscope::ir
