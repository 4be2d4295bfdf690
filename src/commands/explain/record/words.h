#pragma once

#include "src/commands/explain/record/record.h"

namespace ulpscope::explain {

/// The bits at the cut, and what the rounding mode makes of them.
std::vector<Fact> rounding_facts(const Delivery& delivery, const std::string& rounding);

/// Such as "+0.2 ULP".
std::string signed_ulps(double error);

/// Keeps the first `most` characters of a long decimal, and its exponent.
std::string shortened(const std::string& decimal, std::size_t most);

}  // namespace ulpscope::explain
