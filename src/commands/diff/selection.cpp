#include "src/commands/diff/selection.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <utility>

#include "src/arrays/text/log_labels.h"
#include "src/commands/diff/record/words.h"

namespace ulpscope::diff {
namespace {

/// Whether the `pattern` may skip the variable, or set its limit. One that is meant for a label of
/// a log, such as *time*, must not loosen the numbers that merely stand next to the label.
bool may_loosen(const std::string& pattern, const std::string& name) {
  return (!name.starts_with(after_label) && !name.starts_with(before_label)) ||
         pattern.starts_with("numbers") || pattern == "*";
}

std::string without_after(const std::string& name) {
  return name.substr(name.starts_with(after_label) ? after_label.size() : 0);
}

/// The variables that the reader may have split to make this array: "A" for "A.pattern", "c" for
/// "c{2}", "x" for "x (words)" and "force" for "numbers after force".
std::vector<std::string> wholes_of(const std::string& name, Container container,
                                   const std::set<std::string>& names_in_file) {
  const bool is_log = container == Container::log;
  if (!is_log && container != Container::matlab && container != Container::pytorch &&
      container != Container::nested) {
    return {};
  }
  const auto own = is_log ? without_after(name) : name;
  const auto* marks = is_log ? "([" : ".({";
  std::vector<std::string> wholes{own};
  for (auto end = own.find_first_of(marks, 1); end != own.npos;
       end = own.find_first_of(marks, end + 1)) {
    auto whole = own.substr(0, own[end - 1] == ' ' ? end - 1 : end);
    // Only MATLAB allows none of the marks in its own names.
    if (container == Container::matlab || names_in_file.contains(whole)) {
      wholes.push_back(std::move(whole));
    }
  }
  return wholes;
}

}  // namespace

bool matches_any(const std::vector<std::string>& globs, const std::string& name) {
  return std::ranges::any_of(globs, [&](const std::string& glob) {
    return glob == name || ::fnmatch(glob.c_str(), name.c_str(), 0) == 0;
  });
}

void Selection::learn_names(const ArrayFile& a, const ArrayFile& b) {
  literal_names_.clear();
  kept_.clear();
  for (const ArrayFile* file : {&a, &b}) {
    for (const Array& array : file->arrays) {
      literal_names_.insert({array.name, without_after(array.name)});
    }
    for (const Attribute& attribute : file->attributes) {
      literal_names_.insert(attribute.owner + "@" + attribute.key);
    }
  }
  std::ranges::for_each(options_.skip, [&](const auto& pattern) { note_meaning_of(pattern); });
  for (const auto& rule : options_.tolerances) {
    note_meaning_of(rule.pattern);
  }
}

void Selection::note_meaning_of(const std::string& pattern) {
  if (literal_names_.contains(pattern)) {
    read_as_names_.insert(pattern);
    return;
  }
  const auto other = std::ranges::find_if(
      literal_names_, [&](const std::string& name) { return matches(pattern, name); });
  if (other != literal_names_.end()) {
    read_as_globs_.emplace(pattern, *other);
  }
}

bool Selection::matches(const std::string& pattern, const std::string& name) const {
  return literal_names_.contains(pattern) ? pattern == name : matches_any({pattern}, name);
}

bool Selection::any_matches(const std::vector<std::string>& patterns,
                            const std::string& name) const {
  return std::ranges::any_of(patterns,
                             [&](const std::string& pattern) { return matches(pattern, name); });
}

bool Selection::record_match(const std::string& pattern, const std::string& name) {
  const bool is_match = matches(pattern, name);
  if (is_match) {
    used_patterns_.insert(pattern);
  }
  return is_match;
}

void Selection::apply_to(ArrayFile& file) {
  if (!file.has_names && file.arrays.size() == 1) {
    return;
  }
  std::set<std::string> names_in_file;
  for (const Array& array : file.arrays) {
    names_in_file.insert(array.name);
  }
  std::erase_if(file.arrays, [&](const Array& array) {
    bool is_wanted = is_chosen(array.name);
    bool is_left_out = is_skipped(array.name);
    for (const auto& whole : wholes_of(array.name, file.container, names_in_file)) {
      if (is_chosen(whole) && !std::exchange(is_wanted, true)) {
        chosen_parts_.insert(array.name);
      }
      is_left_out |= file.container == Container::matlab && is_skipped(whole);
    }
    return !is_wanted || is_left_out;
  });
  for (const Array& array : file.arrays) {
    kept_.insert(array.name);
  }
  names_.merge(names_in_file);
}

std::set<std::string> Selection::chosen_names() const {
  std::set<std::string> names;
  for (const auto& name : kept_) {
    names.insert(without_after(name));
  }
  for (const auto& pattern : options_.only) {
    if (pattern.find_first_of("*?@") == pattern.npos) {
      names.insert(pattern);
    }
  }
  return names;
}

bool Selection::is_skipped(const std::string& name) const {
  return std::ranges::any_of(options_.skip, [&](const std::string& glob) {
    return may_loosen(glob, name) && matches(glob, name);
  });
}

bool Selection::is_chosen(const std::string& name) {
  const auto is_match = [&](const std::string& glob) { return record_match(glob, name); };
  // Every glob is tried, so that all those that match are recorded.
  return options_.only.empty() || std::ranges::count_if(options_.only, is_match) > 0;
}

bool Selection::wants_annotation(const std::string& name, const std::string& owner) {
  const auto matches_owner = [&](const std::vector<std::string>& globs) {
    return !owner.empty() && any_matches(globs, owner);
  };
  for (const auto& rule : options_.tolerances) {
    // Equal annotations are never measured, but a limit that names one is not a mistake.
    record_match(rule.pattern, name);
  }
  return (is_chosen(name) || matches_owner(options_.only) || chosen_parts_.contains(owner)) &&
         !any_matches(options_.skip, name) && !matches_owner(options_.skip);
}

bool Selection::names_an_annotation() const {
  return std::ranges::any_of(options_.only,
                             [](const std::string& glob) { return glob.starts_with('@'); });
}

Tolerance Selection::tolerance_for(const std::string& name) {
  Tolerance tolerance;
  for (const auto& [limit, pattern, value] : options_.tolerances) {
    if (pattern.empty()) {
      tolerance.*limit = value;
    }
  }
  // The limit of a log's label holds for the numbers after it only if it is the stricter.
  for (const auto& [limit, pattern, value] : options_.tolerances) {
    if (auto& own = tolerance.*limit;
        own && name.starts_with(after_label) && matches(pattern, without_after(name))) {
      own = std::min(*own, value);
    }
  }
  for (const auto& [limit, pattern, value] : options_.tolerances) {
    if (!pattern.empty() && may_loosen(pattern, name) && record_match(pattern, name)) {
      tolerance.*limit = value;
    }
  }
  return tolerance;
}

Tolerance Selection::tolerance_for_annotation(const std::string& name) {
  Tolerance tolerance = tolerance_for(name);
  const auto at = std::min(name.rfind('@'), name.size());
  const auto key = name.substr(at);
  if (key != "@scale_factor" && key != "@add_offset") {
    return tolerance;
  }
  // Those of a file or a group pack nothing, but may still multiply values.
  if (at > 0 && literal_names_.contains(name.substr(0, at))) {
    tolerance = {};
  } else if (key == "@scale_factor") {
    tolerance.abs.reset();
    tolerance.atol.reset();
  }
  for (const auto& [limit, pattern, value] : options_.tolerances) {
    if (pattern.ends_with(key.substr(1)) && matches(pattern, name)) {
      tolerance.*limit = value;
    }
  }
  return tolerance;
}

std::vector<DiffProblem> Selection::faulty_patterns() const {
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
  for (const auto& [pattern, other] : read_as_globs_) {
    if (read_as_names_.contains(pattern)) {
      problems.push_back(
          {"nothing-compared", other,
           fmt::format("'{}' is a name in some files, and in others a pattern that matches '{}'; "
                       "if you mean the name, put a backslash before each [, * or ?",
                       pattern, other)});
    }
  }
  return problems;
}

}  // namespace ulpscope::diff
