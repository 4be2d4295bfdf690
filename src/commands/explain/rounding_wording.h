#pragma once

#include "src/commands/explain/wording.h"

namespace ulpscope::explain {

/// The bits at the cut, and what the rounding mode makes of them.
Facts rounding_facts(const Delivery& delivery, const std::string& rounding);

/// Such as "+0.2 ULP".
std::string signed_ulps(double error);

}  // namespace ulpscope::explain
