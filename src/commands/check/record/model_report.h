#pragma once

#include "src/commands/check/record/capability_grid.h"

namespace ulpscope {

std::string capability_table(const CapabilityGrid& grid);

/// Whether each real GPU agrees with its model, and how many modelled results are uncertain.
std::string model_notes(const Record& record);

}  // namespace ulpscope
