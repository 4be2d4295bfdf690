#pragma once

#include <filesystem>
#include <map>
#include <string>

// Folders with all that is in them.
namespace ulpscope::bisect {

bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder);

struct TreeEntry {
  std::filesystem::file_type type;
  std::uintmax_t bytes = 0;
  std::int64_t changed = 0;  // In nanoseconds; 0 for a folder.

  friend bool operator==(const TreeEntry&, const TreeEntry&) = default;
};

/// Files, links and folders by their paths below the top, parents first.
using Tree = std::map<std::string, TreeEntry>;

/// Empty if there is no such folder. Throws on meeting more than `most_entries`.
Tree list_tree(const std::filesystem::path& top, std::size_t most_entries = SIZE_MAX);

/// Makes `copy` hold just what `original` does, which `listing` describes. Files keep their times,
/// and those that seem unchanged are not copied again.
void make_alike(const std::filesystem::path& original, const Tree& listing,
                const std::filesystem::path& copy);

}  // namespace ulpscope::bisect
