#pragma once

#include <optional>

#include "src/commands/sweep/record/record.h"
#include "src/commands/sweep/scanner.h"

namespace ulpscope::sweep {

/// The full statistics of the first blocks of the scanner's inputs, with each maximum settled.
SweepResult take_census(const Scanner& scanner, std::span<const filter::BlockSummary> summaries,
                        std::optional<double> max_ulp);

}  // namespace ulpscope::sweep
