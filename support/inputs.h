#pragma once

#include <filesystem>

// The files that this run has read, itself or through a compiler, so that no output replaces one.
namespace ulpscope {

/// Does nothing unless `path` leads to a regular file.
void note_input(const std::filesystem::path& path);

/// Throws if `is_input(output)`.
void require_no_input(const std::filesystem::path& output);

/// Whether `path` leads to such a file, by whatever name or link.
bool is_input(const std::filesystem::path& path);

}  // namespace ulpscope
