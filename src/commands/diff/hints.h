#pragma once

#include "src/commands/diff/common_format.h"
#include "src/commands/diff/scan.h"

// Guesses at a cause from the look of a difference. None of them changes a verdict.
namespace ulpscope::diff {

struct HintInput {
  const Side& a;
  const Side& b;
  const Streams& streams;
  const Scan& scan;
  bool has_stated_format;
  unsigned threads;
};

std::vector<DiffHint> hints_from(const HintInput& input);

/// The significant digits that tell all values of a format apart.
int digits_needed(const Format& format);

}  // namespace ulpscope::diff
