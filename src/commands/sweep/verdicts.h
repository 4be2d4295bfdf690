#pragma once

#include <optional>

#include "src/commands/sweep/record/record.h"
#include "src/commands/sweep/scanner.h"
#include "src/judge/bounds.h"

namespace ulpscope::sweep {

struct BoundCheck {
  std::optional<Judged> violation;
  bool is_complete = true;  // False if doubtful inputs were left untried.
};

/// Looks for an input that breaks `accuracy` in its own measure and domain. Flushed cases are
/// exempt.
BoundCheck check_bound(const Scanner& scanner, std::span<const filter::BlockSummary> summaries,
                       const Accuracy& accuracy);

/// Finds the longest run of the number line on which every error is within `max_ulp`, and no result
/// is flushed or of the wrong class.
ToleranceVerdict check_tolerance(const Scanner& scanner,
                                 std::span<const filter::BlockSummary> summaries, double max_ulp);

}  // namespace ulpscope::sweep
