#pragma once

#include <span>
#include <vector>

#include "reference/operation.h"

namespace ulpscope::test {

struct OracleAnswer {
  Bits bits = 0;
  Flags flags = 0;
  bool is_nan = false;  // Then any NaN will do.
};

/// IEEE 754's result of a basic operation in each of `required_roundings`, from exact rational
/// arithmetic. It shares no code with the reference, and reads only the defining fields of a
/// format.
std::vector<OracleAnswer> rational_answers(const Subject& subject, std::span<const Bits> operands);

}  // namespace ulpscope::test
