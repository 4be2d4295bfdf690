#pragma once

#include "support/context.h"

namespace ulpscope {

/// Sends the context's warnings and progress to standard error. Progress is one line that is
/// rewritten on a terminal, and elsewhere a line every ten seconds. Short work shows nothing.
void report_on_standard_error(Context& context);

}  // namespace ulpscope
