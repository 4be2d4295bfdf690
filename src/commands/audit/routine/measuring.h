#pragma once

#include <cmath>

#include "src/commands/audit/routine/trial.h"

// Runs a launch on the targets, and compares the bits.
namespace ulpscope::audit {

/// By side.
using Results = std::vector<Measured>;

/// `data` is by version. Throws `Error`, naming the target, if one fails.
Results measure(const Setting& setting, const std::vector<routine::LaunchData>& data);

/// The entry in the results of a build of that version.
Real result_at(const Setting& setting, std::size_t version, const Measured& results,
               const Entry& entry);

struct Difference {
  Entry entry;
  double first;
  double other;
  double ulps;  // In the narrower format. It is infinite where only one of the two is finite.
};

/// A NaN counts as the same as any other.
void for_each_difference(const Setting& setting, const LaunchShape& shape, const Measured& first,
                         const Side& side, const Measured& other,
                         const std::function<void(const Difference&)>& visit);

/// How far apart the values of one slot have been.
struct Deviation {
  double relative = 0;
  double beyond_few_ulps =
      0;  // What is left of a difference if `few_ulps` of the value are allowed.

  double log_sizes = 0;  // The sum of the logarithms of the values that differ, and their count.
  double count = 0;

  static double few_ulps(const Format& format) { return std::ldexp(1.0, 3 - format.precision); }
  void add(const Format& format, const Difference& difference);
};

/// One side against the first, over many launches.
struct SideTally {
  AuditedTarget target;
  OutputComparison outputs;
  std::map<std::size_t, Deviation> deviations;  // By slot, on ordinary inputs.
};

/// What one launch shows.
struct LaunchGaps {
  /// The largest difference of any side, as a share of its slot's largest value.
  double size = -1;            // Negative if no bit differs.
  std::vector<Entry> largest;  // A few, by ULPs and by their size.
};

/// Adds to the tallies, which are by side. `outputs` is how many the launch has.
LaunchGaps compare_results(const Setting& setting, const LaunchShape& shape, const Draw& draw,
                           const Results& results, std::size_t outputs,
                           std::vector<SideTally>& tallies);

}  // namespace ulpscope::audit
