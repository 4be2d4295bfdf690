#pragma once

#include "src/commands/bisect/runs/trials.h"

namespace ulpscope::bisect {

/// Runs the baseline twice and the variant once, sets timings aside, and gives the record its
/// verdict. It narrows the project to the programs that run, and learns whether runs can go side by
/// side.
void compare_builds(Project& project, Trials& trials, OutputComparer& comparer, Record& record);

}  // namespace ulpscope::bisect
