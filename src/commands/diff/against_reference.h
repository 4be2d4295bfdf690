#pragma once

#include "src/commands/diff/common_format.h"
#include "src/commands/diff/scan.h"

namespace ulpscope::diff {

/// Holds both streams against a better result, which keeps its own precision.
ReferenceComparison against_reference(const Streams& streams, const Side& reference,
                                      unsigned threads, Progress& progress);

}  // namespace ulpscope::diff
