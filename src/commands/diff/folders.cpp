#include "src/commands/diff/folders.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "src/arrays/text/number.h"
#include "src/commands/diff/selection.h"

namespace ulpscope::diff {
namespace {

namespace fs = std::filesystem;

/// Removes the digits that `text` starts with, and returns them without leading zeros.
std::string_view take_number(std::string_view& text) {
  const auto digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits.substr(std::min(digits.find_first_not_of('0'), digits.size()));
}

bool has_hidden_part(const std::string& path) {
  return path.starts_with('.') || path.find("/.") != path.npos;
}

std::string stem_of(const std::string& name) {
  fs::path path(name);
  if (path.extension() == ".gz") {
    path.replace_extension();
  }
  // An extension without letters, as in out.12, is part of the name.
  return std::ranges::any_of(path.extension().string(), is_letter)
             ? path.replace_extension().string()
             : path.string();
}

}  // namespace

bool comes_before(std::string_view a, std::string_view b) {
  for (auto x = a, y = b; !x.empty() || !y.empty();) {
    if (x.empty() || y.empty()) {
      return x.empty();
    }
    if (is_digit(x[0]) && is_digit(y[0])) {
      if (const auto m = take_number(x), n = take_number(y); m != n) {
        return std::pair(m.size(), m) < std::pair(n.size(), n);
      }
    } else if (x[0] != y[0]) {
      return x[0] < y[0];
    } else {
      x.remove_prefix(1);
      y.remove_prefix(1);
    }
  }
  return a < b;
}

bool is_chosen_by(const std::string& glob, const std::string& path) {
  return (!has_hidden_part(path) || has_hidden_part(glob)) &&
         (matches_any({glob}, path) || matches_any({glob}, fs::path(path).filename()));
}

std::vector<std::string> files_below(const std::string& folder,
                                     const std::vector<std::string>& globs) {
  const bool may_be_hidden = std::ranges::any_of(globs, has_hidden_part);
  std::vector<std::string> names;
  for (auto entry = fs::recursive_directory_iterator(
           folder, fs::directory_options::follow_directory_symlink);
       entry != fs::end(entry); ++entry) {
    const auto name = entry->path().lexically_relative(folder).string();
    const auto chooses_it = [&](const std::string& glob) { return is_chosen_by(glob, name); };
    if (has_hidden_part(name) && !may_be_hidden) {
      entry.disable_recursion_pending();
    } else if (!entry->is_directory() && !entry->is_other() &&
               (globs.empty() || std::ranges::any_of(globs, chooses_it))) {
      names.push_back(name);
    }
  }
  std::ranges::sort(names, comes_before);
  return names;
}

std::vector<FilePair> pair_files(const std::vector<std::string>& a,
                                 const std::vector<std::string>& b) {
  const std::set<std::string> in_a(a.begin(), a.end());
  const std::set<std::string> in_b(b.begin(), b.end());
  std::map<std::string, std::vector<std::string>> unpaired;
  for (const auto& name : b) {
    if (!in_a.contains(name)) {
      unpaired[stem_of(name)].push_back(name);
    }
  }
  std::vector<FilePair> pairs;
  for (const auto& name : a) {
    pairs.push_back({name, in_b.contains(name) ? name : ""});
    if (const auto found = unpaired.find(stem_of(name));
        pairs.back().b.empty() && found != unpaired.end() && found->second.size() == 1) {
      pairs.back().b = unpaired.extract(found).mapped().front();
    }
  }
  for (const auto& [stem, names] : unpaired) {
    for (const auto& name : names) {
      pairs.push_back({"", name});
    }
  }
  std::ranges::sort(pairs, comes_before, [](const FilePair& pair) -> std::string_view {
    return pair.a.empty() ? pair.b : pair.a;
  });
  return pairs;
}

}  // namespace ulpscope::diff
