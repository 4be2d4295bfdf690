#include "src/judge/exact_dot.h"

#include <bit>
#include <cmath>

#include "reference/exact_sum.h"

namespace ulpscope {
namespace {

/// |value|, quickly where binary64 holds it as a normal number.
double magnitude_of(const Real& value) {
  if (!value.is_finite_nonzero() || value.exponent < f64.min_exponent) {
    return std::abs(to_double(value));
  }
  const auto binade = static_cast<Word>(value.exponent - f64.min_exponent) << f64.fraction_bits;
  return std::bit_cast<double>(binade + static_cast<Word>(value.significand >> 75));
}

}  // namespace

ExactDot exact_dot(const MmaForm& form, std::span<const Word> operands) {
  const auto length = operands.size() / 2;
  const Format& format = *form.accumulator;
  const Real c = decode(format, operands.back());
  ExactSum sum;
  sum.add(c);
  double magnitude = magnitude_of(c);
  std::size_t negative_terms = c.negative ? 1 : 0;
  for (std::size_t index = 0; index < length; ++index) {
    const Real a = decode(*form.input, operands[index]);
    const Real b = decode(*form.input, operands[length + index]);
    sum.add_product(a, b);
    magnitude += magnitude_of(a) * magnitude_of(b);
    negative_terms += a.negative != b.negative ? 1 : 0;
  }
  Real exact = sum.value();
  if (format.is_integer()) {
    const Bits bits = encode(form.saturates ? format : i64, exact) & low_bits(format.width);
    return {decode(format, bits), static_cast<Word>(bits), magnitude};
  }
  if (exact.is_zero()) {  // IEEE 754-2019, 6.3.
    exact.negative = form.rounding == Rounding::down ? negative_terms > 0 : negative_terms > length;
  }
  return {exact, static_cast<Word>(encode(format, exact, form.rounding)), magnitude};
}

Witness mma_witness(const MmaForm& form, std::span<const Word> operands, Word got, Word expected) {
  Witness witness{{}, to_hex(*form.accumulator, got), to_hex(*form.accumulator, expected)};
  for (const Word operand : operands.first(operands.size() - 1)) {
    witness.inputs.push_back(to_hex(*form.input, operand));
  }
  witness.inputs.push_back(to_hex(*form.accumulator, operands.back()));
  return witness;
}

}  // namespace ulpscope
