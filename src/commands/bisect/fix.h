#pragma once

#include "src/commands/bisect/suspect.h"

namespace ulpscope::bisect {

/// The variant's build with each suspect's remedy, or else with the suspects as the baseline has
/// them. Empty unless it gives the baseline's output.
std::optional<Fix> tested_fix(const std::vector<Suspect>& suspects,
                              const std::vector<Remedy>& remedies);

}  // namespace ulpscope::bisect
