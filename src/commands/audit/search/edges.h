#pragma once

#include "src/commands/audit/builds/build.h"

namespace ulpscope::audit {

/// Points on and around the places where a sum inside the function passes through zero, or a
/// comparison changes its answer. They are found by bisection on the function as written.
Points points_at_edges(const AuditedFunction& function, std::uint64_t seed);

}  // namespace ulpscope::audit
