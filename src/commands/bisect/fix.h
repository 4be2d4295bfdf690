#pragma once

#include "src/commands/bisect/suspect.h"

namespace ulpscope::bisect {

/// The variant's build with each suspect's remedy, or else with the suspects as the baseline has
/// them. Empty unless it gives the baseline's output.
std::optional<Fix> tested_fix(const std::vector<Suspect>& suspects,
                              const std::vector<Remedy>& remedies);

/// Builds both sides again with the mode same-math. Absent unless they then agree.
std::optional<SameMathFix> tested_same_math(Trials& trials, const OutputComparer& comparer);

}  // namespace ulpscope::bisect
