#pragma once

#include "reference/mma.h"
#include "src/judge/witness.h"

namespace ulpscope {

/// The reference's answer to one case of `MmaCases`.
struct ExactDot {
  Real exact;
  Word rounded;      // Once, at the end. An integer wraps around or is clamped, as the form says.
  double magnitude;  // |c| + sum of |a||b|, in binary64.
};

ExactDot exact_dot(const MmaForm& form, std::span<const Word> operands);

/// The inputs are a and b in the input format, then c in the accumulator's.
Witness mma_witness(const MmaForm& form, std::span<const Word> operands, Word got, Word expected);

}  // namespace ulpscope
