#include "src/commands/diff/selection.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>

#include "src/commands/diff/record/words.h"

namespace ulpscope::diff {

bool matches_any(const std::vector<std::string>& globs, const std::string& name) {
  return std::ranges::any_of(globs, [&](const std::string& glob) {
    return glob == name || ::fnmatch(glob.c_str(), name.c_str(), 0) == 0;
  });
}

bool Selection::record_match(const std::string& pattern, const std::string& name) {
  const bool matches = matches_any({pattern}, name);
  if (matches) {
    used_patterns_.insert(pattern);
  }
  return matches;
}

void Selection::apply_to(ArrayFile& file) {
  if (!file.has_names && file.arrays.size() == 1) {
    return;
  }
  std::erase_if(file.arrays, [&](const Array& array) {
    names_.insert(array.name);
    return !is_chosen(array.name) || matches_any(options_.skip, array.name);
  });
}

bool Selection::is_chosen(const std::string& name) {
  const auto matches = [&](const std::string& glob) { return record_match(glob, name); };
  // Every glob is tried, so that all those that match are recorded.
  return options_.only.empty() || std::ranges::count_if(options_.only, matches) > 0;
}

bool Selection::wants_annotation(const std::string& name, const std::string& owner) {
  const auto matches_owner = [&](const std::vector<std::string>& globs) {
    return !owner.empty() && matches_any(globs, owner);
  };
  for (const auto& rule : options_.tolerances) {
    // Equal annotations are never measured, but a limit that names one is not a mistake.
    record_match(rule.pattern, name);
  }
  return (is_chosen(name) || matches_owner(options_.only)) && !matches_any(options_.skip, name) &&
         !matches_owner(options_.skip);
}

bool Selection::names_an_annotation() const {
  return std::ranges::any_of(options_.only,
                             [](const std::string& glob) { return glob.starts_with('@'); });
}

Tolerance Selection::tolerance_for(const std::string& name) {
  Tolerance tolerance;
  for (const bool is_general : {true, false}) {
    for (const auto& [limit, pattern, value] : options_.tolerances) {
      if (is_general ? pattern.empty() : !pattern.empty() && record_match(pattern, name)) {
        tolerance.*limit = value;
      }
    }
  }
  return tolerance;
}

std::vector<DiffProblem> Selection::unused_patterns() const {
  auto patterns = options_.only;
  for (const auto& rule : options_.tolerances) {
    if (!rule.pattern.empty()) {
      patterns.push_back(rule.pattern);
    }
  }
  std::vector<DiffProblem> problems;
  for (const auto& pattern : patterns) {
    if (!used_patterns_.contains(pattern)) {
      auto message = fmt::format("no variable that was compared is named '{}'", pattern);
      if (!names_.empty()) {
        message += "; the files hold " + some_of({names_.begin(), names_.end()});
      }
      problems.push_back({"nothing-compared", pattern, message});
    }
  }
  return problems;
}

}  // namespace ulpscope::diff
