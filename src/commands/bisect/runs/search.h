#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace ulpscope::bisect {

/// Numbers below some count, in ascending order. They stand for files, functions, lines or flags.
using Items = std::vector<std::size_t>;

struct Search {
  std::size_t count;
  /// Whether the output changes when just these are changed. It is never asked about none, and may
  /// be asked by `width` threads at once.
  std::function<bool(const Items&)> matters;
  unsigned width = 1;
  /// Given those that were found, whether the rest may hold changes that cancel one another. If so,
  /// the rest are also tried in up to 64 parts.
  std::function<bool(const Items&)> may_cancel = [](const Items&) { return false; };
};

/// Calls `found` with sets that matter and have no member to spare, until those that are in no set
/// do not matter together. It takes for granted that all of them together matter, and returns false
/// if they turn out not to.
bool find_sets(const Search& search, const std::function<void(const Items&)>& found);

/// One such set, or none.
Items find_one_set(const Search& search);

}  // namespace ulpscope::bisect
