#pragma once

#include "src/commands/audit/routine/setting.h"

namespace ulpscope::audit {

/// Runs the function of --setup once on a CPU. Returns, by slot, what it leaves in the globals and
/// in the arrays that they point to. Throws `Error` if it fails.
GivenLaunch values_after_setup(const Setting& setting);

}  // namespace ulpscope::audit
