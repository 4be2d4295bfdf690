#pragma once

#include "src/commands/diff/assessment/outliers.h"

// Marks of the ways in which a sound computation makes its rounding errors large. A fault can
// leave the same marks, so they make a difference unclear, and never rounding-sized.
namespace ulpscope::diff {

/// Whether both sides' values are whole multiples of one amount that is far above their own last
/// place, and differ by a few of those. Subtracting much larger numbers leaves such values.
bool lie_on_a_coarse_grid(const Compared& compared, const Noise& noise);

/// Whether the outliers are near zero, and as large as the square root of a rounding error.
bool may_be_roots_of_remainders(const Compared& compared, const Noise& noise,
                                const Outliers& outliers);

/// Whether the differences are small and change little from one value to the next, as those do
/// that come from solving an ill-conditioned system.
bool are_small_and_smooth(const Compared& compared, const Noise& noise);

}  // namespace ulpscope::diff
