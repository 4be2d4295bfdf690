#pragma once

#include "src/commands/sweep/plan.h"
#include "support/context.h"

namespace ulpscope::sweep {

std::vector<std::string> shortfalls_of(const Record& record);

/// Throws `Error` for bad input, and `FilterFailure` if MPFR contradicts the filter.
Record run(const Options& options, Context& context);

struct SweepSetup;

/// The rest of `run` in one process, for a caller that has built the functions ahead.
Record run_set_up(const Options& options, SweepSetup& setup, Progress& progress);

}  // namespace ulpscope::sweep
