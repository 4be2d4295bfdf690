#pragma once

#include "src/commands/devices/record.h"

namespace ulpscope::devices {

/// Fills in the lanes, formats and peaks of a CUDA device that has its name, SMs and clock, and the
/// warp size and resident threads too. Returns false for a capability (90 for 9.0) that is unknown.
bool add_architecture(Device& device, int capability);

/// The capabilities that it knows, as a list for a message.
std::string known_architectures();

/// From the device's units and clock.
Peak peak_of(const Device& device, const char* unit, std::string_view format,
             std::uint64_t per_clock);

}  // namespace ulpscope::devices
