#pragma once

#include "src/commands/audit/routine/trial.h"

namespace ulpscope::audit {

/// The user must say how the kernel is launched.
class NeedsLaunch : public Error {
 public:
  using Error::Error;
};

/// Tries the shape's integers with the user's grid and block. Where those are not given, it finds
/// the grid beyond which more blocks do nothing, and adds one block. Throws `NeedsLaunch` if there
/// is none.
Trial try_with_launch(const Setting& setting, LaunchShape shape, const Draw& draw,
                      std::uint64_t most_work);

/// Throws `NeedsLaunch` if ulpscope chose the block, and another would give other results.
void require_free_choice_of_block(const Setting& setting, const Trial& trial);

/// Whether a step of the kernel uses such an input, along that axis.
bool uses_input(const routine::Reading& reading, ptx::LaunchInput::Kind kind, std::size_t axis);

}  // namespace ulpscope::audit
