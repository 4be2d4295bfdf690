#pragma once

#include "src/commands/diff/pairing.h"

// What files hold besides their variables: titles, comments, units and attributes. Each has a name
// with an @ in it, by which options choose it as they do a variable.
namespace ulpscope::diff {

struct Annotations {
  std::vector<ArrayPair> pairs;  // The numbers in them, which are compared like variables.
  std::vector<DiffProblem> problems;
  std::vector<std::string> notes;
};

/// Takes an annotation's whole name, and the name of its variable or group. The latter is empty if
/// the annotation belongs to the file itself.
using IsWanted = std::function<bool(const std::string& name, const std::string& owner)>;

/// Pairs the titles and comments of two tables, which must still have all their columns. With
/// `reads_equal_ones`, their numbers are paired even where the lines are the same.
Annotations pair_remarks(const ArrayFile& a, const ArrayFile& b, const Format* stated,
                         const IsWanted& is_wanted, bool reads_equal_ones);

Annotations pair_attributes(const ArrayFile& a, const ArrayFile& b, const Pairing& variables,
                            const IsWanted& is_wanted);

/// Tells the user which option leaves an annotation out.
std::string how_to_set_aside(const std::string& name, bool is_text);

}  // namespace ulpscope::diff
