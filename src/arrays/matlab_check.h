#pragma once

#include "src/arrays/storage.h"

namespace ulpscope {

struct CheckedMatlab {
  SharedStorage file;  // A copy without compression.
  std::size_t variables = 0;
};

/// Checks a file of version 5 to 7 for matio, which trusts lengths, skips checksums, and cannot
/// tell a variable that it fails to read from the end of the file.
CheckedMatlab checked_matlab(const SharedStorage& file, bool big_endian);

}  // namespace ulpscope
