#pragma once

#include "src/commands/bisect/builds/compiler_command.h"

// Which of the user's folders a search must copy, and by what names they go.
namespace ulpscope::bisect {

/// The user's folder, widened to its git checkout, to the sources of a configured build, to
/// whatever the commands reach by relative paths, and to small folders that links lead to. None
/// lies within another.
std::vector<std::filesystem::path> folders_to_copy(const std::filesystem::path& folder,
                                                   const std::vector<Words>& commands,
                                                   const Words& also_copied);

/// As CMake's cache names them. Empty unless CMake has configured the folder.
std::filesystem::path sources_of_build_folder(const std::filesystem::path& folder);

/// Where a link leads, if that is a file or folder of data that the user could write. Else empty.
std::filesystem::path writable_target_of(const std::filesystem::path& link);

}  // namespace ulpscope::bisect
