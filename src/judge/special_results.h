#pragma once

#include <optional>
#include <span>

#include "reference/evaluate.h"
#include "src/judge/batch.h"
#include "src/judge/causes.h"

namespace ulpscope {

/// Judges the cases that have no one correct value: invalid conversions, NaN results, and
/// signalling NaNs where the editions of IEEE 754 differ. None of them counts as misrounded.
/// Returns nothing for any other case, and an empty set for a NaN that IEEE 754 allows in place of
/// the reference's.
std::optional<Causes> judge_special_result(const Subject& subject, std::span<const Bits> operands,
                                           const Expected& expected, Bits got);

/// The flags that a case may raise or not. IEEE 754 7.2 leaves open whether fma(0, infinity,
/// quiet NaN) is invalid: SoftFloat raises the flag, and x86 does not.
Flags flags_left_open(const Batch& batch, std::size_t index);

/// The underflow flag if the exact result is below the normal range and is rounded into it, so that
/// the flag depends on when tininess is detected (IEEE 754 7.5). Otherwise no flag.
Flags flag_of_early_tininess(const Batch& batch, std::size_t index);

}  // namespace ulpscope
