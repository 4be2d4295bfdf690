#pragma once

#include "src/commands/diff/record/record.h"

namespace ulpscope::diff {

/// After many steps of one computation, as in a checkpoint, the errors of a file's arrays take
/// every size from rounding upward, and the largest are only the tail. This makes those unclear.
/// Returns, for each result, whether it is in such a range.
std::vector<bool> excuse_continuum(std::vector<DiffResult>& results);

}  // namespace ulpscope::diff
