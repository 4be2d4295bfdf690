#pragma once

#include "src/commands/audit/routine/wishes.h"

namespace ulpscope::audit {

/// A launch as `trace --save-launch` wrote it. That has the bytes of each parameter by its place,
/// and the kernel's source gives them their names and types.
struct TracedLaunch {
  Dimensions grid;
  Dimensions block;
  std::size_t shared_bytes;
  GivenLaunch values;
};

/// Nothing if the file is of another kind. Throws if it does not fit the kernel.
std::optional<TracedLaunch> traced_launch_in(const std::string& path, const Sides& sides,
                                             const std::vector<Slot>& slots);

}  // namespace ulpscope::audit
