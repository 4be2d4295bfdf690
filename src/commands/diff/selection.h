#pragma once

#include <map>
#include <set>

#include "src/commands/diff/diff.h"

namespace ulpscope::diff {

/// Whether any of the globs matches `name`, or is spelt exactly like it.
bool matches_any(const std::vector<std::string>& globs, const std::string& name);

/// Applies the options that name variables: --only, --skip and the limits. It remembers which of
/// their patterns have matched.
class Selection {
 public:
  explicit Selection(const Options& options) : options_(options) {}

  /// Comes first for each pair of files. A pattern that is a name in either means that name alone.
  void learn_names(const ArrayFile& a, const ArrayFile& b);

  /// Removes the variables that are not to be compared. One that is chosen keeps all its parts.
  void apply_to(ArrayFile& file);

  bool has_kept(const std::string& name) const { return kept_.contains(name); }
  bool is_skipped(const std::string& name) const;

  /// The labels of the variables that were kept, and the names in --only that have no wildcard.
  std::set<std::string> chosen_names() const;

  /// An attribute is chosen and skipped together with its `owner`, which may be empty.
  bool wants_annotation(const std::string& name, const std::string& owner);

  /// Whether --only asks for an annotation of the file itself, such as its title.
  bool names_an_annotation() const;

  /// A limit that names the variable replaces the general limit of the same kind.
  Tolerance tolerance_for(const std::string& name);

  /// A variable's scale_factor and add_offset change all its values, so only a limit that spells
  /// out their key applies to them.
  Tolerance tolerance_for_annotation(const std::string& name);

  /// One problem for each pattern that has matched nothing, so that a mistyped name cannot loosen
  /// or narrow the comparison unnoticed. So too for one that was a name here and a glob there.
  std::vector<DiffProblem> faulty_patterns() const;

 private:
  void note_meaning_of(const std::string& pattern);
  bool matches(const std::string& pattern, const std::string& name) const;
  bool any_matches(const std::vector<std::string>& patterns, const std::string& name) const;
  bool record_match(const std::string& pattern, const std::string& name);
  bool is_chosen(const std::string& name);

  const Options& options_;
  std::set<std::string> literal_names_;  // This and the next are of the present pair of files.
  std::set<std::string> kept_;
  std::set<std::string> chosen_parts_;
  std::set<std::string> names_;
  std::set<std::string> used_patterns_;
  std::set<std::string> read_as_names_;
  std::map<std::string, std::string> read_as_globs_;  // With a name that each matched.
};

}  // namespace ulpscope::diff
