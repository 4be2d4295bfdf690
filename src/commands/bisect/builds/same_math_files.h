#pragma once

#include "src/commands/bisect/builds/compiler_command.h"

// Commands are kept with one flag for the mode same-math, which is spelt out only when they run.
namespace ulpscope {
struct TargetRecipe;
}

namespace ulpscope::bisect {

/// The flags of the mode for a compiler of that language.
Words same_math_flags(Language language);

/// Writes the headers and that target's library below `top`, once, and returns their folder.
std::filesystem::path same_math_folder(const std::filesystem::path& top,
                                       const TargetRecipe& target);

/// These two are for a command that has the flag, and begins with the compiler.
Words compiling_with_same_math(Words command, const std::filesystem::path& folder);
Words linking_with_same_math(Words command, const std::filesystem::path& folder);

}  // namespace ulpscope::bisect
