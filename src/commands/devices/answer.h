#pragma once

#include "src/commands/devices/record.h"

namespace ulpscope::devices {

/// What the machine has, or whether it computed correctly and how fast.
Statement answer_to(const Record& record);

Blocks next_steps_after(const Record& record);

}  // namespace ulpscope::devices
