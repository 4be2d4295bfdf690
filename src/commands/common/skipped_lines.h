#pragma once

#include "src/commands/common/result.h"

namespace ulpscope {

/// Targets that were skipped for one reason share a line.
std::string skipped_lines(std::vector<Skipped> skipped);

}  // namespace ulpscope
