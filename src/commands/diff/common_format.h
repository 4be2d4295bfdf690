#pragma once

#include "src/arrays/array.h"

namespace ulpscope::diff {

/// One of the compared arrays, opened for reading.
struct Side {
  const char* label;  // "A" or "B".
  Array array;
  Reader read;  // In the array's own format.

  Side(const char* name, Array opened)
      : label(name), array(std::move(opened)), read(array.open()) {}

  bool fits(const Format& format, unsigned threads) const;
};

/// Chooses the format in which ULPs are counted. If both arrays' values fit the narrower of their
/// types it is that one, and otherwise one that holds both. Binary values are rounded only if the
/// user has `stated` a format, and any rounding adds a note.
const Format& common_format(const Side& a, const Side& b, const Format* stated, unsigned threads,
                            std::vector<std::string>& notes);

/// Gives two records an integer type if all their bits are those of small integers. As floats these
/// would be subnormals and NaNs, whose differences any limit hides.
bool retype_as_integers(Array& a, Array& b);

}  // namespace ulpscope::diff
