#pragma once

#include "src/arrays/array.h"

namespace ulpscope::diff {

/// Whether the two can be compared element by element. If so, one that is text or has no shape of
/// its own is given the other's shape.
bool agree_on_shape(Array& a, Array& b);

/// Such as "2x3", "complex 4 elements" or "6 f32 values".
std::string describe_shape(const Array& array);

}  // namespace ulpscope::diff
