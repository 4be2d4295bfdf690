#pragma once

#include "src/commands/devices/record.h"
#include "src/output/document.h"

namespace ulpscope::devices {

/// What a report says of one device: what it is, what `bench` measured, or what `burn` checked.
/// Beside other devices, the terminal needs --detail for its lesser tables.
std::vector<Block> blocks_of(const Device& device, bool is_alone);

/// Such as "67.0 TFLOPS", or "GOPS" for an integer `format` if not `is_tera`.
std::string operations(double per_second, const std::optional<std::string>& format,
                       bool is_tera = true);

}  // namespace ulpscope::devices
