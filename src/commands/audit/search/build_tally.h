#pragma once

#include "src/commands/audit/builds/gap.h"
#include "src/commands/audit/search/spec_errors.h"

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
  std::uint64_t crashes = 0;  // These two count this build alone.
  std::uint64_t timeouts = 0;
  std::uint64_t digest = 0;       // Of its results where they differ. Sums merge in any order.
  std::optional<SpecTally> spec;  // With --spec and --max-ulp.
  std::vector<Mismatch> ordinary_mismatches;  // The first few, and so a fair sample.
  std::map<int, std::vector<Mismatch>>
      mismatches;  // By the sort of difference. The largest comes first.

  /// Counts a gap from the first build, and keeps its point if it is among the best of its sort.
  void add(const InputDomain& domain, std::optional<double> tolerance, WordSpan point,
           const Gap& gap, bool is_ordinary, bool is_uncertain);
  void merge(const BuildTally& part);
  /// The best of each sort, then the second best of each, and so on.
  std::vector<Mismatch> all_mismatches() const;
};

}  // namespace ulpscope::audit
