#pragma once

#include "src/commands/bisect/builds/steps.h"

namespace ulpscope::bisect {

inline constexpr std::string_view stand_in_option = "--stand-in";

/// Does the work of the compiler that `command` names, with the target's compiler and flags, one
/// source at a time, and writes down each step. Returns the exit status.
///
/// In the place of nvcc's ptxas, it exchanges the PTX with a folder instead: a file that is there
/// replaces nvcc's, and one that is not is saved there.
int stand_in(const Words& command);

}  // namespace ulpscope::bisect
