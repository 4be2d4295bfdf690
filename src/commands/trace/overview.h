#pragma once

#include "src/commands/trace/record/record.h"
#include "src/commands/trace/recording.h"

// What the first run shows by itself.
namespace ulpscope::trace {

/// Its counts and kernels.
void add_overview(Record& record, const Recording& first);

/// What a pass does not cover.
void add_limits(Record& record, const Recording& first);

void add_non_finite_values(Record& record, const Recording& first);

/// Returns the .npz file of --save-launch, or adds why there is none.
std::optional<std::string> saved_launch(Record& record, const Recording& first);

}  // namespace ulpscope::trace
