#pragma once

#include "src/commands/diff/selection.h"

namespace ulpscope::diff {

/// A log as it was before --only took some of its numbers.
struct NamedLog {
  std::string file;
  LogWords words;
  LogNames names;
  std::uint64_t count = 0;  // Of its numbers.
};

/// The names of a log's numbers are guessed, so --only may leave out what the user meant. This is
/// the first difference in such text: see `DoubtfulText`.
std::optional<DiffProblem> difference_left_out(const NamedLog& a, const NamedLog& b,
                                               const Selection& selection);

}  // namespace ulpscope::diff
