#pragma once

#include "src/commands/sweep/record/plots.h"

namespace ulpscope::sweep {

/// Null if every sweep failed.
const SweepSeries* largest_error_among(const std::vector<SweepSeries>& all);

/// The largest error, and whether it is allowed. `all` must not be empty.
Statement answer_to(const std::vector<SweepSeries>& all, bool is_complete);

Blocks next_steps_after(const std::vector<SweepSeries>& all);

/// Six decimals, which are enough to tell most largest errors apart.
std::string error_text(double ulps);

/// The witness's bits, and the command that gives them again.
Card card_of(const SweepSeries& series, const std::string& title, const Witness& witness);

/// Everything that is known of one function on one target.
Section result_section(const SweepSeries& series);

/// The main figures of `result_section`, for the terminal without --detail.
Section result_in_brief(const SweepSeries& series);

}  // namespace ulpscope::sweep
