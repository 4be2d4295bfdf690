#pragma once

#include "src/commands/explain/calculation.h"

namespace ulpscope::explain {

/// The value of the whole expression with no rounding at all, on the stored inputs. Empty if no
/// precision up to a limit decides how it rounds.
std::optional<Real> in_real_arithmetic(const Calculation& calculation);

}  // namespace ulpscope::explain
