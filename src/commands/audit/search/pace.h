#pragma once

#include "src/commands/audit/search/batch_comparison.h"

namespace ulpscope::audit {

inline constexpr double shortest_patience = 0.01;

/// What the first cases showed of how much can be run.
struct Pace {
  double seconds_per_case = 0;  // On all builds together.
  double patience = full_patience;

  /// With the patience that suits such cases.
  static Pace of(double seconds_per_case);

  /// How many cases fit into that time; at least one, and at most `most`.
  std::size_t cases_in(double seconds, std::size_t most) const;
};

/// Times ever larger batches of ordinary inputs, and updates `pace`. If no input comes to an end,
/// returns one that did not.
std::optional<Words> measure_pace(const BatchComparer& comparer, Pace& pace);

}  // namespace ulpscope::audit
