#pragma once

#include "src/commands/audit/survey/exploration.h"

namespace ulpscope::audit {

/// Lets the integers to which the user gave no range go further, wherever that runs more
/// arithmetic. `exploration` has settled, and so has the result.
Exploration widened(Exploration exploration);

/// Lets such integers go as far as the arrays and the time allow: through their whole type, beyond
/// the constants of the source, or far enough to run a compiler's vector loops.
Exploration enlarged(Exploration exploration);

/// The blocks that stay unreached even with no range and no precondition.
std::set<Exploration::Block> unreached_without_ranges(Exploration exploration);

}  // namespace ulpscope::audit
