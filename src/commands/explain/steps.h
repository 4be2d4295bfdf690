#pragma once

#include "src/commands/explain/calculation.h"

namespace ulpscope::explain {

/// What IEEE 754 makes of each operation as written.
std::vector<Step> steps_of(const Calculation& calculation);

/// The exception flags of all the steps together.
Flags flags_of(const Calculation& calculation);

/// Empty unless the whole expression is a comparison.
std::optional<Sides> sides_of(const Calculation& calculation);

/// The reference's results with every product fused that can be.
std::vector<Evaluation> fused_outcomes(const Calculation& calculation);

}  // namespace ulpscope::explain
