#pragma once

#include <variant>

#include "src/commands/devices/devices_record.h"
#include "src/output/rows.h"

// What is said of a device, for both the terminal and the page.
namespace ulpscope::devices {

/// Paragraphs and tables.
using DeviceParts = std::vector<std::variant<std::string, Rows>>;

std::string device_heading(const Device& device);
DeviceParts parts_of(const Device& device);

}  // namespace ulpscope::devices
