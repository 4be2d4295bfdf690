#pragma once

#include "src/commands/diff/inputs.h"

namespace ulpscope::diff {

/// Does what depends on all the texts together: gives the numbers of logs their names, and printed
/// arrays the type that both state.
void align_texts(Inputs& inputs, const Options& options);

}  // namespace ulpscope::diff
