#pragma once

#include "device/multiplier.h"
#include "device/target.h"
#include "src/commands/check/studies/error_tally.h"
#include "src/commands/check/studies/study_run.h"
#include "src/commands/common/from_tally.h"

namespace ulpscope::check {

/// What is done to each binary32 operand before it is multiplied.
struct Narrowing {
  const Format* format;
  Rounding rounding = Rounding::nearest;

  Real operator()(std::uint32_t bits) const {
    return decode(*format, encode(*format, decode(f32, bits), rounding));
  }
};

/// Multiplies finite matrices on `multiply`, finds how it narrows their elements, and splits its
/// error into that and accumulation. Narrowing is a finding unless `may_narrow`. The tensor cores
/// of `capability` are among the ways of adding that are replayed.
Result examine_multiplier(const StudyRun& run, const Multiplier& multiply, const Matrix& a,
                          const Matrix& b, bool may_narrow, int capability);

}  // namespace ulpscope::check
