#pragma once

#include "src/commands/sweep/plan.h"

namespace ulpscope::sweep {

/// Reads `options.baseline`, and takes from it whatever the options leave at its default. Throws if
/// that record cannot serve as a baseline.
Record adopt_baseline(Options& options);

/// Sets `now.baseline`, unless there is nothing to compare.
void compare_with_baseline(const Record& before, const Options& options, Record& now);

}  // namespace ulpscope::sweep
