#pragma once

#include "src/commands/diff/common_format.h"
#include "src/commands/diff/scan.h"

namespace ulpscope::diff {

/// Measures both streams against a better result, which is not rounded to their format.
ReferenceComparison against_reference(const Streams& streams, const Side& reference,
                                      unsigned threads, Progress& progress);

}  // namespace ulpscope::diff
