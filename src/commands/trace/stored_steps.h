#pragma once

#include "src/commands/trace/record/record.h"
#include "src/commands/trace/recording.h"

// A run as its record keeps it: for each step a line of hexadecimal numbers.
namespace ulpscope::trace {

/// Nothing if the record would be too large to be read again.
std::optional<StoredSteps> stored(const Recording& recording);

/// Throws, naming the step, if one is damaged.
Recording restored(const StoredSteps& steps);

}  // namespace ulpscope::trace
