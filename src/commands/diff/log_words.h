#pragma once

#include "src/arrays/array_file.h"
#include "src/commands/diff/record/record.h"

namespace ulpscope::diff {

struct WordDifference {
  std::string where;  // Such as "a:2:1 has 'x' and b:2:1 has 'y'".
  /// If the text can be read in two ways there, this names the options that choose between them.
  std::string doubt;

  /// The message begins with `start`, such as "the titles differ". It ends with the `doubt`, or
  /// with the `remedy` if there is no doubt.
  DiffProblem problem(const std::string& name, std::string_view start,
                      const std::string& remedy) const;
};

/// The first place where two logs have different words, or where one has a number and the other
/// does not. A file without words counts as empty.
std::optional<WordDifference> first_word_difference(const ArrayFile& a, const ArrayFile& b);

}  // namespace ulpscope::diff
