#pragma once

#include "src/commands/diff/pairing.h"

namespace ulpscope::diff {

/// Pairs only arrays whose names are the same to the letter. That suits arrays in memory, whose
/// names are a program's own keys.
Pairing pair_exactly(const ArrayFile& a, const ArrayFile& b);

}  // namespace ulpscope::diff
