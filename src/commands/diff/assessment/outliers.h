#pragma once

#include "src/commands/diff/assessment/noise.h"
#include "src/commands/diff/assessment/region.h"

namespace ulpscope::diff {

/// The differences that are beyond a threshold, with the class changes.
struct Outliers {
  static constexpr std::size_t most_examples = 64;

  explicit Outliers(const Array& array) : region(array) {}

  /// Whether they form a group of their own, and are not just the tail of the other differences.
  bool stand_apart() const;

  Region region;
  Values examples;  // The first ones.
  std::uint64_t worst_position = 0;
  double most_steps = 0;          // This and the next leave out the class changes.
  double most_steps_of_data = 0;  // Where no value counts as smaller than the array's own size.
  std::array<std::uint64_t, 32> doublings{};  // How many are 2^i to 2^(i+1) times the threshold.
  std::optional<Value> coarsely_spelt;
  double atol = 0;  // With the `rtol` that was asked for, this passes all the other values.
};

/// Covers every value: it reads again each segment whose largest differences, as the scan found
/// them, could be outliers. Throws `Interrupted`.
Outliers find_outliers(const Compared& compared, const Noise& noise, double rtol);

}  // namespace ulpscope::diff
