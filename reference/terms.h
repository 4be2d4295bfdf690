#pragma once

#include "reference/bit_array.h"

namespace ulpscope {

/// The terms of a long sum, all finite: a[i], or in a dot product a[i] b[i].
struct Terms {
  BitArray a;
  BitArray b;  // Empty in a sum.
};

}  // namespace ulpscope
