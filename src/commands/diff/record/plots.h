#pragma once

#include "src/commands/diff/record/record.h"
#include "src/output/plot.h"

namespace ulpscope::diff {

/// Where two arrays differ, and by how much. Empty if the result has no map worth drawing.
std::optional<Plot> map_plot(const DiffResult& result);

/// The error along the record's series, or else from file to file. Empty if there is none.
std::optional<Plot> growth_plot(const Record& record);

}  // namespace ulpscope::diff
