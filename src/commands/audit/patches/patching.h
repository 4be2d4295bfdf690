#pragma once

#include "src/commands/audit/function_audit.h"

namespace ulpscope::audit {

/// Seeks changes to the source that remove the causes which the record has for its last function,
/// and adds those that a new audit of a copy bears out. Without --patch, only for the causes that
/// no flag mends or that a flag only hides.
void add_patches(const FunctionJob& job, Record& record, Progress& progress);

}  // namespace ulpscope::audit
