#pragma once

#include <optional>
#include <vector>

#include "src/commands/diff/common_format.h"
#include "src/commands/diff/scan.h"

namespace ulpscope::diff {

// Guesses that two files hold the same values, stored in another order. None changes a verdict.

/// Whether one holds the other's values with the axes reversed. Their shapes may differ.
std::optional<DiffHint> transpose_hint(const Side& a, const Side& b);

/// Whether the sampled `sample` agree once the bytes of one side are reversed.
std::optional<DiffHint> byte_order_hint(const Format& format, const std::vector<ValuePair>& sample);

}  // namespace ulpscope::diff
