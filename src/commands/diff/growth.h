#pragma once

#include "src/commands/diff/record/record.h"

namespace ulpscope::diff {

/// Finds the first of `summary.files` that differs and the first that fails, and the factor by
/// which the error grows from file to file.
void trace_growth(FolderSummary& summary, const std::vector<DiffProblem>& problems);

}  // namespace ulpscope::diff
