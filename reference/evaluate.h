#pragma once

#include <span>
#include <vector>

#include "reference/bit_array.h"
#include "reference/operation.h"

namespace ulpscope {

/// The reference's answer to one case.
struct Expected {
  Real exact;  // Before the last rounding.
  Rounded rounded;
};

Expected evaluate(const Subject& subject, std::span<const Bits> operands);
std::vector<Expected> evaluate(const Subject& subject, const Cases& cases);

/// The bits that `formula` gives when the arithmetic departs from IEEE 754 as stated.
Bits replay(const Subject& subject, Formula formula, const Departures& departures,
            std::span<const Bits> operands);

/// The value that the source text has in real arithmetic.
Real true_value(const Subject& subject, std::span<const Bits> operands);

/// Such as "MPFR 4.2.0".
std::string reference_version();

}  // namespace ulpscope
