#pragma once

#include "src/commands/diff/record/record.h"

namespace ulpscope::diff {

/// Finds results whose names differ only in numbers, such as layers or time steps, and sets the
/// record's `series` to the one that tells most. What a result's place in its series says about it
/// changes its assessment and its hints.
void trace_series(Record& record);

}  // namespace ulpscope::diff
