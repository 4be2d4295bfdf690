#pragma once

#include "src/commands/sweep/sweep_plan.h"
#include "support/context.h"

namespace ulpscope::sweep {

std::vector<std::string> shortfalls_of(const SweepRecord& record);

/// Throws `Error` for bad input, and `FilterFailure` if MPFR contradicts the filter.
SweepRecord run(const SweepOptions& options, Context& context);

}  // namespace ulpscope::sweep
