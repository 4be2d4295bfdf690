#pragma once

#include <limits>

#include "src/commands/audit/builds/build.h"

namespace ulpscope::audit {

/// How far apart two results are. Any NaN equals any NaN.
struct Gap {
  enum class Kind : std::uint8_t { none, zero_sign, distance, integer, class_change, ending };

  Kind kind = Kind::none;
  double ulps = 0;
  std::size_t output = 0;  // The one that differs most.

  explicit operator bool() const { return kind != Kind::none; }
  bool operator<(const Gap& other) const {
    return std::pair(kind, ulps) < std::pair(other.kind, other.ulps);
  }

  /// Whether it is a finding, given --max-ulp. Integers have no last place, so it excuses none.
  bool exceeds(std::optional<double> tolerance) const {
    return tolerance ? kind > Kind::distance || ulps > *tolerance : kind != Kind::none;
  }
};

/// Some of a function's outputs, or by default all.
struct OutputRange {
  std::size_t first = 0;
  std::size_t end = std::numeric_limits<std::size_t>::max();
};

Gap gap_between(std::span<const Output> outputs, WordSpan a, WordSpan b, OutputRange compared = {});

/// None unless both ran the case.
Gap gap_between(std::span<const Output> outputs, const Answers& a, const Answers& b,
                std::size_t index, OutputRange compared = {});

/// The values and arrays in which the first case of two builds differs: at most eight, and the
/// widest gap first. Where one build has no result, that is one gap of them all.
std::vector<std::pair<OutputRange, Gap>> differing_variables(std::span<const Output> outputs,
                                                             const Answers& a, const Answers& b);

/// Two builds of one function.
struct Pair {
  const AuditedFunction& function;
  std::array<Build*, 2> builds;
  OutputRange compared{};

  /// A CPU goes first, so that a GPU is spared the cases that never end.
  std::array<Answers, 2> run(const Points& points, double patience) const;
  std::vector<Gap> gaps(const Points& points, double patience) const;
  Gap gap(WordSpan point) const;

  /// With one change for each side.
  Pair changed(const std::array<FlagChange, 2>& changes) const;
  bool works() const { return builds[0]->failure().empty() && builds[1]->failure().empty(); }
};

/// The answers of each of `builds`, of which the CPUs run first. For one point and full
/// patience, a time-out means a loop that does not end, or else that no build gave a result.
std::vector<Answers> run_all(std::span<Build* const> builds, const Points& points, double patience);

Points only(WordSpan point);

}  // namespace ulpscope::audit
