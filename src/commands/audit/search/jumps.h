#pragma once

#include "src/commands/audit/search/search.h"

namespace ulpscope::audit {

/// Points on both sides of places where the results of `build`, a CPU's, jump: a cell's border, or
/// the edge of a shape. The last bit of one sum decides there, and no random input comes so close.
Points points_at_jumps(const AuditedFunction& function, Build& build, const Pace& pace,
                       std::uint64_t seed);

}  // namespace ulpscope::audit
