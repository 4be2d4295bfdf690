#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace ulpscope {

/// $ULPSCOPE_CACHE_DIR, or else ulpscope in $XDG_CACHE_HOME or ~/.cache.
std::filesystem::path cache_folder();

/// The bytes that `build` makes, kept on disk under everything that they depend on.
/// Entries are checksummed and appear atomically, so concurrent runs can share the folder, and a
/// damaged or unwritable cache only costs time.
std::string cached(const std::vector<std::string>& key, const std::function<std::string()>& build);

}  // namespace ulpscope
