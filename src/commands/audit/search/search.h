#pragma once

#include "src/commands/audit/builds/gap.h"
#include "src/commands/audit/search/spec_errors.h"
#include "support/progress.h"

namespace ulpscope::audit {

/// A point where a build differs from the first by more than the tolerance.
struct Mismatch {
  Words point;
  Gap gap;
  bool is_extreme;
  bool is_uncertain;
};

/// How one build compares with the first build. The first build is compared with itself.
struct BuildTally {
  std::uint64_t cases = 0;  // That both finished.
  std::uint64_t differing = 0;
  std::uint64_t beyond_tolerance = 0;
  std::uint64_t class_changes = 0;
  std::uint64_t integer_changes = 0;
  std::uint64_t uncertain = 0;
  std::uint64_t ordinary_cases = 0;
  std::uint64_t ordinary_beyond_tolerance = 0;
  double max_ulp_distance = 0;
  std::uint64_t crashes = 0;  // These two are its own.
  std::uint64_t timeouts = 0;
  std::uint64_t digest = 0;       // Of its results where they differ. Sums merge in any order.
  std::optional<SpecTally> spec;  // With --spec and --max-ulp.
  std::vector<Mismatch> ordinary_mismatches;  // The first few, and so a fair sample.
  std::map<int, std::vector<Mismatch>>
      mismatches;  // By the sort of difference. The largest comes first.

  std::vector<Mismatch> all_mismatches() const;
};

/// What the first cases showed of how much can be run.
struct Pace {
  double seconds_per_case = 0;  // On all builds together.
  double patience = full_patience;

  /// How many cases fit into that time; at least one, and at most `most`.
  std::size_t cases_in(double seconds, std::size_t most) const;
};

struct AuditPlan {
  std::uint64_t cases;
  double seconds;
  std::optional<double> tolerance;
  std::uint64_t seed;
  unsigned threads;
};

/// A point at which some builds ran out of time.
struct LatePoint {
  Words point;
  std::vector<std::size_t> builds;
  bool is_ordinary;
  std::optional<std::size_t> finished_on;  // A build that did not.
};

struct SearchResult {
  std::vector<BuildTally> comparisons;
  Pace pace;
  std::optional<Words> unfinished;  // A point at which every CPU crashed, or none ended.
  /// One of the points that were not compared, since a build gave no result and may only be slow.
  std::optional<LatePoint> undecided;
  bool has_only_blanks = false;  // See `gives_only_blanks`.
};

/// `builds` may end with one more than is compared, a CPU that only finds the endless loops.
SearchResult search_for_differences(const AuditedFunction& function, std::span<Build* const> builds,
                                    const AuditPlan& plan, Progress& progress);

/// The same tallies for the points that the user gave.
SearchResult compare_given_points(const AuditedFunction& function, std::span<Build* const> builds,
                                  const AuditPlan& plan);

}  // namespace ulpscope::audit
