#pragma once

#include <string>

#include "reference/decimal.h"
#include "reference/evaluate.h"
#include "src/targets/names.h"
#include "vectors/generator.h"

namespace ulpscope::test {

inline Subject subject(const std::string& operation, const Format& format,
                       Rounding rounding = Rounding::nearest) {
  return {&operation_named(operation), &format, rounding};
}

/// The format's nearest value to a number such as "0x1p-126", "-inf" or "snan".
inline Bits bits_of(const Format& format, const std::string& number) {
  return encode(format, parse_number(number).value());
}

/// What a default run of check would use.
inline Cases first_level_cases(const Subject& of) {
  const Generator generator(*of.operation, *of.format, 1, 1);
  return generator.cases(0, generator.size());
}

inline std::string describe_case(const Subject& of, std::span<const Bits> operands) {
  auto text = of.operation->name + " " + std::string(of.format->name) + " " +
              std::string(name_of(of.rounding));
  for (const Bits operand : operands) {
    text += " " + to_hex(*of.format, operand);
  }
  return text;
}

}  // namespace ulpscope::test
