#pragma once

#include "src/commands/sweep/sweep_plan.h"
#include "support/progress.h"

namespace ulpscope::sweep {

struct SweepOutcome {
  SweepRecord record;
  std::vector<std::string> shortfalls;  // What was asked for and not done.
  double gpu_seconds = 0;               // In the sweep kernels. Timings stay out of the record.
  bool is_for_another_rank = false;     // Under MPI, the first rank alone reports.
};

std::vector<std::string> shortfalls_of(const SweepRecord& record);

/// Throws `Error` for bad input, and `AuditFailure` if MPFR contradicts the filter.
SweepOutcome run_sweep(const SweepOptions& options, Progress& progress);

}  // namespace ulpscope::sweep
