#pragma once

#include "src/judge/causes.h"
#include "src/targets/target_build.h"

namespace ulpscope::audit {

/// Whether the same math functions on both sides might take away a cause of that kind. `is_of_call`
/// tells CUDA's approximate intrinsics from approximate arithmetic.
bool is_for_same_math(std::string_view kind, bool is_of_call);

/// For each build, what gives it the mode same-math. Absent if one cannot have it, or both do.
std::optional<std::array<FlagChange, 2>> same_math_changes(const TargetBuild& first,
                                                           const TargetBuild& second);

}  // namespace ulpscope::audit
