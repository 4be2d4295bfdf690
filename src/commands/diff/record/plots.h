#pragma once

#include "src/commands/diff/record/record.h"
#include "src/output/plot.h"

namespace ulpscope::diff {

/// Where two arrays differ, and by how much. Empty if the result has no map worth drawing.
std::optional<Plot> map_plot(const DiffResult& result);

/// The error from file to file. Empty if no file differs.
std::optional<Plot> growth_plot(const FolderSummary& folders);

}  // namespace ulpscope::diff
