#pragma once

#include "src/commands/bisect/runs/outputs.h"

// What changes between runs of one program, and whether that is a timing.
namespace ulpscope::bisect {

/// Whether an output has a date or a time of day.
bool has_dates(const Outcome& outcome, const OutputComparer& comparer);

/// Sets aside the dates and times of day in the lines where those differ.
void set_stamps_aside(const Outcome& first, const Outcome& second, OutputComparer& comparer);

/// What differs between `first` and `second`. The two `counted` runs had clocks that show the same
/// durations on different days, so a timing is equal in those, and a seed or a race is not.
std::vector<Variation> variations_in(const Outcome& first, const Outcome& second,
                                     const std::array<Outcome, 2>& counted,
                                     const OutputComparer& comparer);

}  // namespace ulpscope::bisect
