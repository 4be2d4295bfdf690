#pragma once

#include "src/cli/command_line.h"

namespace ulpscope {

enum ExitStatus : std::uint8_t { nothing_found = 0, found_something = 1, could_not_do_it = 2 };

ExitStatus execute(const Information& information, const Outputs& outputs);
ExitStatus execute(const CheckOptions& options, const Outputs& outputs);
ExitStatus execute(const SweepOptions& options, const Outputs& outputs);
ExitStatus execute(const VectorsOptions& options, const Outputs& outputs);

}  // namespace ulpscope
