#pragma once

#include <map>

#include "src/arrays/array_file.h"
#include "src/commands/diff/record/diff_record.h"

namespace ulpscope::diff {

struct ArrayPair {
  std::string name;
  Array a;
  Array b;
  bool is_whole = false;  // Each is all that its file holds.
};

struct Pairing {
  std::vector<ArrayPair> pairs;
  std::vector<DiffProblem> missing;
  std::vector<std::string> notes;
};

/// By name, in any letter case if need be; by position where one file has no names; and one lone
/// array with another.
Pairing pair_arrays(const ArrayFile& a, const ArrayFile& b);

/// Finds the arrays of a third file that go with pairs.
class Counterparts {
 public:
  explicit Counterparts(const ArrayFile& file);

  const ArrayFile& file() const { return file_; }
  std::optional<Array> of(const ArrayPair& pair) const;

 private:
  const ArrayFile& file_;
  std::map<std::string, const Array*> by_name_;
};

/// Gives the two one shape, where either is text or has none of its own. False if they differ.
bool agree_on_shape(Array& a, Array& b);

/// Such as "2x3", "complex 4" or "6 values".
std::string describe_shape(const Array& array);

struct UnlikeWords {
  std::string where;  // Such as "a:2:1 has 'x' and b:2:1 has 'y'".
  std::string doubt;  // If the text can be read in two ways there: which, and the options for them.

  /// The message begins as in "the titles differ", and ends with the `remedy` unless in doubt.
  DiffProblem problem(const std::string& name, std::string_view start,
                      const std::string& remedy) const;
};

/// Where two logs stop having the same words, or their numbers in the same places among them. A
/// file with no words is taken as empty.
std::optional<UnlikeWords> first_unlike_words(const ArrayFile& a, const ArrayFile& b);

}  // namespace ulpscope::diff
