#pragma once

#include "src/commands/bisect/runs/trials.h"

namespace ulpscope::bisect {

/// Runs the baseline under the other three rounding directions, and holds how far each value then
/// moves against how far the variant's is from it.
RoundingEstimate estimate_rounding(Trials& trials, const OutputComparer& comparer,
                                   const Outcome& of_variant);

}  // namespace ulpscope::bisect
