#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace ulpscope {

/// The lines of the user's own files that a build compiles, with their macros expanded: by file,
/// and then by line. System headers and ulpscope's own files are left out.
using OwnSource = std::map<std::string, std::map<std::uint32_t, std::string>>;

/// Reads what a compiler writes under -E, with its line markers.
OwnSource own_source(std::string_view preprocessed);

}  // namespace ulpscope
