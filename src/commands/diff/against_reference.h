#pragma once

#include "src/commands/diff/common_format.h"
#include "src/commands/diff/diff.h"
#include "src/commands/diff/scan.h"

namespace ulpscope::diff {

/// Measures both streams against a better result, which is not rounded to their format.
ReferenceComparison against_reference(const Streams& streams, const Side& reference,
                                      unsigned threads, Progress& progress);

struct Failures {
  std::uint64_t count = 0;
  std::optional<ValuePair> first{};

  void add(const Failures& later) {
    count += later.count;
    first = first ? first : later.first;
  }
};

/// Finds the pairs that `passes` rejects, unless b's error against the reference is at most
/// `factor` times a's largest, among the values that are not far larger. That excuses no class
/// change.
Failures beyond_reference_limit(const Streams& streams, const Side& reference, double factor,
                                const std::function<bool(const ValuePair&)>& passes,
                                unsigned threads);

/// Throws if a `ref_factor` is below 1, or there is no reference for it.
void check_reference_limits(const Options& options, bool has_reference);

}  // namespace ulpscope::diff
