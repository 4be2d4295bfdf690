#pragma once

#include <variant>

#include "src/commands/diff/diff.h"
#include "src/commands/diff/pairing.h"

namespace ulpscope::diff {

struct Comparison {
  ArrayPair pair;
  std::string a_name;  // The names of the two files.
  std::string b_name;
  Tolerance tolerance;
  bool wants_map = false;
  std::optional<Array> ref{};
  std::optional<Array> noise{};
};

/// Returns a problem if the types or shapes do not match. Throws `Error` for what cannot be read.
std::variant<DiffResult, DiffProblem> compare_arrays(Comparison comparison, const Options& options,
                                                     Progress& progress);

}  // namespace ulpscope::diff
