#pragma once

#include "src/commands/audit/search/build_tally.h"

namespace ulpscope::audit {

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
  std::optional<std::size_t> finished_on;  // A build that had a result there.
};

/// After a brief wait a time-out says nothing yet, and its point is put aside.
enum class Wait : std::uint8_t { brief, full };

/// What the builds gave for one batch of points.
struct ComparedBatch {
  std::vector<BuildTally> comparisons;  // One for each build.
  std::optional<Words> unfinished;      // As in `SearchResult`.
  std::vector<LatePoint> late{};        // Those that were put aside.
  std::optional<LatePoint> undecided{};
  bool was_cut_short = false;  // By too many time-outs.
};

/// Runs batches of points on all the builds, and compares each build with the first.
struct BatchComparer {
  const AuditedFunction& function;
  std::span<Build* const> builds;
  const AuditPlan& plan;

  /// `patience` is that of a brief wait. Several threads may call this at once.
  ComparedBatch compare(Points points, bool are_ordinary, Wait wait, double patience) const;

  /// A tally for each build, or none unless there are both --spec and a tolerance.
  std::vector<SpecTally> against_spec(const Points& points, std::span<const Answers> answers,
                                      const std::vector<bool>& is_wanted) const;

 private:
  void add_results(ComparedBatch& batch, const Points& points, std::span<const Answers> answers,
                   const std::vector<bool>& is_wanted, bool are_ordinary) const;
};

/// The builds that ran out of time at one point.
std::vector<std::size_t> late_builds(std::span<const Answers> answers, std::size_t index);

/// The first build that has a result at one point.
std::optional<std::size_t> first_to_finish(std::span<const Answers> answers, std::size_t index);

}  // namespace ulpscope::audit
