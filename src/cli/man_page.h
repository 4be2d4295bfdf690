#pragma once

#include "src/cli/commands.h"

namespace ulpscope {

/// ulpscope(1) in roff, with every command's summary, options and footer.
std::string man_page_of(const Command& program);

}  // namespace ulpscope
