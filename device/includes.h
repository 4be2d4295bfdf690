#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "device/kernel_source.h"

namespace ulpscope {

/// The values of the options that begin with one of `prefixes`, joined to them or following.
std::vector<std::string> option_values(const std::vector<std::string>& options,
                                       std::initializer_list<std::string_view> prefixes);

/// The folders that `options` and the environment add to a compiler's search for headers.
std::vector<std::filesystem::path> include_folders(const std::vector<std::string>& options);

/// What follows #include if `line` is such a directive, without its quotes or brackets. The name is
/// empty where a macro supplies it.
std::optional<std::string> included_name(std::string_view line);

/// For a compiler that does not say what it read: counts as inputs of this run all the headers that
/// `sources` name, whichever way their conditions fall. Returns their fingerprints, but it can miss
/// one that a macro names, and so is no key for the cache.
std::string note_possible_headers(const std::vector<SourceFile>& sources,
                                  const std::vector<std::string>& options);

/// Whether neither `options` nor a directive in the user's file can lead such a compiler to any
/// file but `sources`.
bool is_self_contained(const std::vector<SourceFile>& sources,
                       const std::vector<std::string>& options);

}  // namespace ulpscope
