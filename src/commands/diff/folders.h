#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ulpscope::diff {

/// Natural order: runs of digits count as numbers, so that step_9 comes before step_10.
bool comes_before(std::string_view a, std::string_view b);

/// Whether a glob matches a file's path within its folder, or the file's own name.
bool is_chosen_by(const std::string& glob, const std::string& path);

/// The files in and below a folder, by their paths within it, in natural order. A hidden file is
/// included only if the glob that matches it also has a part that starts with a dot.
std::vector<std::string> files_below(const std::string& folder,
                                     const std::vector<std::string>& globs);

/// One of the names is empty if the file is in only one folder.
struct FilePair {
  std::string a;
  std::string b;
};

/// Pairs files by name, or else by the name without its extension. The pairs are in natural order.
std::vector<FilePair> pair_files(const std::vector<std::string>& a,
                                 const std::vector<std::string>& b);

}  // namespace ulpscope::diff
