#pragma once

#include "src/commands/diff/assessment/values.h"

namespace ulpscope::diff {

/// Says whether the differences look like rounding. Sets the result's `assessment`, `evidence`,
/// `suggested_tolerance` and `hints`, and changes nothing else. The arrays must differ.
void assess(const Compared& compared, DiffResult& result);

}  // namespace ulpscope::diff
