#pragma once

#include "src/commands/audit/search/pace.h"
#include "support/progress.h"

namespace ulpscope::audit {

struct SearchResult {
  std::vector<BuildTally> comparisons;
  Pace pace;
  std::optional<Words> unfinished;  // A point at which every CPU crashed, or none ended.
  /// One of the points that were not compared, since a build gave no result and may only be slow.
  std::optional<LatePoint> undecided;
  bool has_only_trivial_results = false;  // See `gives_only_trivial_results`.
};

/// `builds` may end with one more than is compared, a CPU that only finds the endless loops.
SearchResult search_for_differences(const AuditedFunction& function, std::span<Build* const> builds,
                                    const AuditPlan& plan, Progress& progress);

/// The same tallies for the points that the user gave.
SearchResult compare_given_points(const AuditedFunction& function, std::span<Build* const> builds,
                                  const AuditPlan& plan);

}  // namespace ulpscope::audit
