#pragma once

#include "src/commands/audit/builds/build.h"

namespace ulpscope::audit {

/// Throws `Error` if a CPU's `build` gives two results for one input. Each target sees its own
/// history of calls, so no comparison of such a function would mean anything.
void require_repeatable(const AuditedFunction& function, Build& build);

}  // namespace ulpscope::audit
