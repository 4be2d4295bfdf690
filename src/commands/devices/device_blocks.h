#pragma once

#include "src/commands/devices/record.h"
#include "src/output/document.h"

namespace ulpscope::devices {

/// What a report says of one device: what it is, what `bench` measured, or what `burn` checked.
std::vector<Block> blocks_of(const Device& device);

}  // namespace ulpscope::devices
