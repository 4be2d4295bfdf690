#pragma once

#include "src/arrays/array.h"

namespace ulpscope {

/// Whether every value of `narrow` is one of `wide`.
bool holds(const Format& wide, const Format& narrow);

/// Gives the values of `reader` rounded to nearest in another format.
Reader converted(Reader reader, const Format& from, const Format& to);

/// Whether `to` has each of the `count` values. Any NaN counts as any other.
bool all_fit(const Reader& reader, std::uint64_t count, const Format& from, const Format& to,
             unsigned threads);

/// False only if no finite value comes near the end of the range of `to`. Quick for binary64.
bool may_overflow(const Reader& reader, std::uint64_t count, const Format& from, const Format& to,
                  unsigned threads);

}  // namespace ulpscope
