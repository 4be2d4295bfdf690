#pragma once

#include "src/commands/sweep/record/record.h"
#include "src/commands/sweep/scanner.h"
#include "src/judge/bounds.h"

namespace ulpscope::sweep {

/// Empty except for a unary binary32 function, where a block is a small part of a binade.
std::optional<Profile> profile_of(const Scanner& scanner,
                                  std::span<const filter::BlockSummary> summaries,
                                  const std::vector<Binade>& binades, const Accuracy& accuracy);

}  // namespace ulpscope::sweep
