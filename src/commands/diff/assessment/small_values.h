#pragma once

#include "src/commands/diff/assessment/noise.h"
#include "src/commands/diff/assessment/region.h"

// Differences that are tiny against the array and large against their own values. Cancellation
// makes those, and so does a fault in a quantity that is small by nature.
namespace ulpscope::diff {

struct SmallValueDoubt {
  Value example;
  bool is_alone;    // Other values of its size agree well.
  bool is_one_way;  // Many differ in the same direction, which the noise of cancellation does not.
  std::optional<RegionName> region{};
};

/// Empty if cancellation accounts for them. The `outliers` are not among them.
std::optional<SmallValueDoubt> doubt_small_values(const Compared& compared, const Noise& noise,
                                                  std::uint64_t outliers);

/// Whether the whole array may be what is left after larger terms have cancelled, as a residual is.
/// Its size then says nothing about the size of its rounding errors.
bool may_be_remainders(const Compared& compared, const Noise& noise, const Values& differing);

}  // namespace ulpscope::diff
