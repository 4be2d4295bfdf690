#pragma once

#include "src/commands/sweep/record/plots.h"

namespace ulpscope::sweep {

/// Six decimals, which are enough to tell most largest errors apart.
std::string error_text(double ulps);

/// The witness's bits, and the command that gives them again.
Card card_of(const SweepSeries& series, const std::string& title, const Witness& witness);

/// Everything that is known of one function on one target.
Section result_section(const SweepSeries& series);

}  // namespace ulpscope::sweep
