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

  std::int64_t touched = 0;  // When anything about it last changed, which no program can set.

  /// Whether one may be a copy of the other.
  friend bool operator==(const TreeEntry& a, const TreeEntry& b) {
    return a.type == b.type && a.bytes == b.bytes && a.changed == b.changed;
  }
};

/// Files, links and folders by their paths below the top, parents first.
using Tree = std::map<std::string, TreeEntry>;

inline constexpr std::size_t most_project_files = 200'000;

/// Empty if there is no such folder. Throws on meeting more than `most_entries`.
Tree list_tree(const std::filesystem::path& top, std::size_t most_entries = SIZE_MAX);

/// Unlike the standard library's, this keeps the new file from the processes that other threads
/// start. While one of those had it open, it could not be run.
void copy_new_file(const std::filesystem::path& from, const std::filesystem::path& to);

/// Makes `copy` hold just what `original` does, which `listing` describes. Files keep their times,
/// and those that seem unchanged are not copied again.
void make_alike(const std::filesystem::path& original, const Tree& listing,
                const std::filesystem::path& copy);

}  // namespace ulpscope::bisect
