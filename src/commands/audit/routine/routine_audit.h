#pragma once

#include "src/commands/audit/routine/sides.h"

namespace ulpscope::audit {

/// Audits a kernel, a function with whole arrays and structures, or either against another, and
/// adds it all to the record. Throws `Error` if that cannot be done.
void audit_routine(const FunctionJob& job, Record& record, Progress& progress);

}  // namespace ulpscope::audit
