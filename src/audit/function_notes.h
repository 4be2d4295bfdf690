#pragma once

#include "src/audit/builds/audited_function.h"
#include "src/audit/record/audit_record.h"

namespace ulpscope {

/// Adds the function's lines, and what replays of a few inputs show of it as a whole. Throws if it
/// goes beyond an array whose length was a guess, as every result would then be noise.
void add_notes(const AuditedFunction& function, FunctionReport& report);

}  // namespace ulpscope
