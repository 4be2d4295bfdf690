#pragma once

#include "support/context.h"

namespace ulpscope {

/// Turns SIGINT, SIGTERM and SIGHUP into a request that `context` stop, and a closed pipe into a
/// write error. `context` must last as long as the program.
void catch_interrupts(Context& context);

}  // namespace ulpscope
