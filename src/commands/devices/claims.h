#pragma once

#include "src/commands/devices/record.h"

namespace ulpscope::devices {

/// What an OpenCL device says of each format, beside what it does with hard cases in the strict
/// mode.
std::vector<Claim> test_claims(const std::string& platform);

}  // namespace ulpscope::devices
