#pragma once

#include "src/commands/diff/pairing.h"

// What files hold besides their variables: titles, comments, units and attributes. Each has a name
// with an @ in it, by which options choose it as they do a variable.
namespace ulpscope::diff {

struct Annotations {
  std::vector<ArrayPair> pairs;  // Their numbers, which are compared as any others.
  std::vector<DiffProblem> problems;
  std::vector<std::string> notes;
};

/// Gets the whole name, and that of the variable or group, which is empty for the file itself.
using IsWanted = std::function<bool(const std::string& name, const std::string& owner)>;

/// The titles and comments of two tables, which must still have all their columns. With
/// `reads_equal_ones`, their numbers are paired even where the lines are the same.
Annotations pair_remarks(const ArrayFile& a, const ArrayFile& b, const Format* stated,
                         const IsWanted& is_wanted, bool reads_equal_ones);

Annotations pair_attributes(const ArrayFile& a, const ArrayFile& b, const Pairing& variables,
                            const IsWanted& is_wanted);

/// Tells the user which option leaves an annotation out.
std::string how_to_set_aside(const std::string& name, bool is_text);

}  // namespace ulpscope::diff
