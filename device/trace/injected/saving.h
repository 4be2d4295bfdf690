#pragma once

#include "device/trace/injected/step.h"

// Logs the arrays of --save-launch, under the names that docs/trace.md gives.
namespace ulpscope::trace {

/// The launch's shape, and its arguments that are no pointers.
void save_values(Log& log, const Step& step);

/// What its arguments point at, and its module's variables. `moment` is "before" or "after".
void save_memory(Log& log, Memory& memory, const Step& step, const std::string& moment);

}  // namespace ulpscope::trace
