#pragma once

#include <filesystem>
#include <optional>

namespace ulpscope {

/// The open descriptor that an output's name stands for: "-", /dev/stdout, /dev/fd/3, or the very
/// file to which standard output or standard error was redirected.
std::optional<int> stream_named(const std::filesystem::path& path);

}  // namespace ulpscope
