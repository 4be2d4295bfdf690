#pragma once

#include <map>

#include "src/arrays/array_file.h"
#include "src/commands/diff/record/record.h"

namespace ulpscope::diff {

struct ArrayPair {
  std::string name;
  Array a;
  Array b;
  bool is_whole = false;  // True if each array is everything that its file holds.
};

struct Pairing {
  std::vector<ArrayPair> pairs;
  std::vector<DiffProblem> missing;
  std::vector<std::string> notes;
};

/// Pairs arrays by name, ignoring letter case if necessary, or by position if one file has no
/// names. Two files with one array each are paired whatever the names.
Pairing pair_arrays(const ArrayFile& a, const ArrayFile& b);

/// Finds the array that belongs with a pair in the file of --ref or --noise.
class Counterparts {
 public:
  explicit Counterparts(const ArrayFile& file);

  const ArrayFile& file() const { return file_; }
  std::optional<Array> of(const ArrayPair& pair) const;

 private:
  std::optional<Array> stored_for(const ArrayPair& pair) const;

  const ArrayFile& file_;
  std::map<std::string, const Array*> by_name_;
};

}  // namespace ulpscope::diff
