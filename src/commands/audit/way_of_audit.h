#pragma once

#include "src/commands/audit/function_audit.h"

namespace ulpscope::audit {

/// A function of numbers and arrays is searched over many inputs at once. A kernel, a comparison
/// with --against, and CUDA code which that search cannot build are audited launch by launch, as a
/// routine. Throws as `audit_function` does.
void audit_in_the_best_way(const FunctionJob& job, Record& record, Progress& progress);

}  // namespace ulpscope::audit
