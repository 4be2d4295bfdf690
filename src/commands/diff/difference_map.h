#pragma once

#include "src/commands/diff/record/record.h"

namespace ulpscope::diff {

/// A map with its edges and no cells, in the order in which the array is stored. The fastest axis
/// that is longer than 1 runs across, and the others run down.
DiffMap empty_map(const Array& array);

/// The map for the record. It counts a complex number as one element, and its first axis runs down.
DiffMap as_shown(DiffMap map, const Array& array);

}  // namespace ulpscope::diff
