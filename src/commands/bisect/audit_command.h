#pragma once

#include "src/commands/bisect/builds/project.h"

namespace ulpscope::bisect {

/// The audit of one function of a unit, with the flags of both builds and the sources that it
/// needs.
std::string audit_command_for(const Project& project, std::size_t unit,
                              const std::string& function);

}  // namespace ulpscope::bisect
