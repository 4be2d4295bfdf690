#pragma once

#include "src/commands/audit/causes/hypotheses.h"
#include "src/commands/audit/causes/reason.h"

namespace ulpscope::audit {

/// What two replays do differently that changes that output, earliest first and one for each key.
/// Each has the switch that would account for it, still to be tried. There is no answer if it
/// would rest on a rewrite that may have given the right bits by chance.
std::optional<Reasons> replayed_causes(const std::array<const Replay*, 2>& replays, WordSpan point,
                                       std::size_t output);

}  // namespace ulpscope::audit
