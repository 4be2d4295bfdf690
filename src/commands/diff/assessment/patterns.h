#pragma once

#include "src/commands/diff/assessment/outliers.h"

// Regularities that rounding to nearest does not make. Each is a hint, if the sample shows it.
namespace ulpscope::diff {

/// Nearly all differences are toward zero, away from it, up or down.
std::optional<DiffHint> one_way_hint(const Compared& compared);

struct Trend {
  DiffHint hint;  // "factor", "offset" or "formula".
  double steps;   // Its size.
};

/// The differences follow from the values themselves.
std::optional<Trend> trend_in(const Compared& compared, const Noise& noise);

/// One side shows the marks of a sum that was kept in a narrow type.
std::optional<DiffHint> narrow_sum_hint(const Compared& compared, const Noise& noise);

/// The values of `wrong` are found at other indices of A: "swapped" or "shifted". `region` is where
/// the outliers lie, if that is known.
std::optional<DiffHint> moved_hint(const Compared& compared, const Noise& noise,
                                   const Values& wrong, const Region& region);

/// Whether the differences start at the size of rounding and grow along the first axis by degrees,
/// or by about one rounding for each index.
bool grows_steadily(const Compared& compared, const Noise& noise);

/// Whether both the values and their differences change little from one to the next.
bool has_smooth_differences(const Compared& compared);

/// Whether the differences are of much the same size, and have nothing to do with their neighbours.
bool has_random_differences(const Compared& compared, const Noise& noise);

}  // namespace ulpscope::diff
