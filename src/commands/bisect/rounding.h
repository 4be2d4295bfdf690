#pragma once

#include "src/commands/bisect/runs/trials.h"

namespace ulpscope::bisect {

/// Runs the baseline under the other three rounding directions, and holds how far each value then
/// moves against how far the variant's is from it. Before it calls that more than rounding, it does
/// the same for the variant, since either may happen to be exact.
RoundingEstimate estimate_rounding(Trials& trials, const OutputComparer& comparer,
                                   const Words& targets);

}  // namespace ulpscope::bisect
