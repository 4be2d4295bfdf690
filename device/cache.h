#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace ulpscope {

/// The context's cache, made if need be. We run what it holds, so where others can write there, it
/// is this user's own folder inside.
/// Empty if there is no such place.
std::filesystem::path cache_folder();

/// The bytes that `build` makes, kept on disk under everything that they depend on.
/// Entries are checksummed and appear atomically, so concurrent runs can share the folder, and a
/// damaged or unwritable cache only costs time. A run that adds to the cache also prunes it.
std::string cached(const std::vector<std::string>& key, const std::function<std::string()>& build);

struct Built {
  std::string bytes;
  /// The files that they were made from, and the places where a new file would have been taken
  /// instead. If these are not known, the bytes are not kept.
  std::optional<std::vector<std::string>> inputs;
};

/// As `cached`, for a build that reads files. It is made again once any of its inputs has changed.
std::string cached_while_unchanged(const std::vector<std::string>& key,
                                   const std::function<Built()>& build);

/// Changes whenever the file does, and is empty if there is none. The file counts as an input of
/// this run.
std::string file_stamp(const std::filesystem::path& path);

}  // namespace ulpscope
