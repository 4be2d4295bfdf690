#pragma once

#include "src/arrays/storage.h"

namespace ulpscope {

struct CheckedMatlab {
  SharedStorage file;  // Up to version 7, a copy without compression.
  std::size_t variables = 0;
};

/// Does what matio does not: it trusts lengths, skips checksums, and ends at a variable that it
/// cannot read as it does after the last.
CheckedMatlab checked_matlab(const SharedStorage& file);

}  // namespace ulpscope
