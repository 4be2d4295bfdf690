#pragma once

#include "src/commands/bisect/builds/project.h"
#include "src/commands/bisect/record/record.h"

namespace ulpscope::bisect {

/// Writes a fix as lines for a Makefile and for a CMakeLists.txt. `units` has the unit of each of
/// its files, and none for the link.
void write_fix_lines(const Project& project, const std::vector<std::optional<std::size_t>>& units,
                     Fix& fix);

}  // namespace ulpscope::bisect
