#pragma once

#include "src/cli/commands.h"

namespace ulpscope {

/// The answer to the scripts in src/cli/completion. `words` follow the program's name, and end
/// with the one under the cursor, which may be empty.
///
/// The first line is "files" or "folders" where the shell should complete a path itself. Otherwise
/// it is "words", and each further line is a whole word, perhaps with a tab and a description.
std::string completions_for(const Command& program, const std::vector<std::string>& words);

}  // namespace ulpscope
