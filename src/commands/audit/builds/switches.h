#pragma once

#include "src/commands/audit/builds/build.h"
#include "src/judge/switches.h"

namespace ulpscope::audit {

/// The switches that may change the build's results, the narrowest first.
std::vector<FlagSwitch> switches_of(const Build& build);

/// The switch that would confirm `cause`, if the build has it.
std::optional<FlagSwitch> confirming_switch(const Build& build, Cause cause);

/// The flags that the user gave for `build` and not for `other`.
std::vector<std::string> own_flags(const Build& build, const Build& other);

}  // namespace ulpscope::audit
