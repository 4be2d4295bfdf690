#pragma once

#include "src/commands/diff/record/record.h"

namespace ulpscope::diff {

/// Finds the first of `summary.files` that differs and the first that fails, and the factor by
/// which the error grows from file to file.
void trace_growth(FolderSummary& summary, const std::vector<DiffProblem>& problems);

/// Whether `errors` rise far, in many steps and with no jump. Each counts as at least `least`.
bool rises_by_degrees(const std::vector<double>& errors, double least);

}  // namespace ulpscope::diff
