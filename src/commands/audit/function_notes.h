#pragma once

#include "src/commands/audit/builds/audited_function.h"
#include "src/commands/audit/record/record.h"

namespace ulpscope::audit {

/// Adds the function's lines, and what replays of a few inputs show of it as a whole.
void add_notes(const AuditedFunction& function, FunctionReport& report);

/// Says in `report` that the search of `larger`, with larger integers, found nothing new.
void add_second_search(const FunctionReport& larger, FunctionReport& report);

}  // namespace ulpscope::audit
