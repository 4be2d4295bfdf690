#pragma once

#include "src/commands/diff/assessment/values.h"

namespace ulpscope::diff {

/// Guesses at a cause from how the values are stored or printed, and from the size of their
/// differences. A size is put down to a narrow type only if `may_be_narrowed`, or if one side is
/// just the other rounded.
std::vector<DiffHint> hints_from(const Compared& input, bool may_be_narrowed);

}  // namespace ulpscope::diff
