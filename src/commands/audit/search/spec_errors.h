#pragma once

#include "src/commands/audit/builds/build.h"

namespace ulpscope::audit {

/// One build's results against --spec, at the inputs where that has a value.
struct SpecTally {
  std::uint64_t cases = 0;
  std::uint64_t beyond_tolerance = 0;
  double max_ulp_error = 0;

  /// The best input to show: beyond the tolerance, if possible not extreme, and then the worst.
  std::optional<Words> witness{};
  std::pair<bool, double> witness_rank{};

  /// Ties go to this one, so merging in the order of the inputs is repeatable.
  void merge(const SpecTally& later);
};

/// Whether a result with that error is a finding. An integer must be the value itself.
bool is_beyond_spec(const Format& format, double error, double tolerance);

/// A tally for each of `answers`, over the points that `is_wanted`.
std::vector<SpecTally> hold_to_spec(const AuditedFunction& function, double tolerance,
                                    const Points& points, std::span<const Answers> answers,
                                    const std::vector<bool>& is_wanted);

}  // namespace ulpscope::audit
