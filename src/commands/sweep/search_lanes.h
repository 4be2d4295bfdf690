#pragma once

#include "src/commands/sweep/search.h"

namespace ulpscope::sweep {

/// Independent searches that together make `whole`. A budget in cases is cut by its size alone, so
/// that the result does not depend on the `parts` that share the work. A budget in seconds, which
/// never repeats anyway, goes to each part in full.
std::vector<SearchPlan> lanes_of(const SearchPlan& whole, bool on_gpu, std::size_t parts);

/// Takes a later lane's result into that of those before it.
void add_lane(SweepResult& total, const SweepResult& lane);

}  // namespace ulpscope::sweep
