#pragma once

#include <optional>

#include "src/sweep/scanner.h"
#include "src/sweep/sweep_record.h"

namespace ulpscope {

/// The full statistics of the first blocks of the scanner's inputs, with each maximum settled.
SweepResult take_census(const Scanner& scanner, std::span<const filter::BlockSummary> summaries,
                        std::optional<double> max_ulp, unsigned threads);

}  // namespace ulpscope
