#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "device/target.h"

namespace ulpscope {

/// Devices of one kind, which are named cuda, cuda1, cuda2 and so on.
struct DeviceFamily {
  const char* name;
  std::size_t (*count)();
  std::unique_ptr<Target> (*open)(const TargetSpec&, int number);  // Null if it compiles nothing.
};

std::span<const DeviceFamily> device_families();
std::vector<std::string> device_family_names();

}  // namespace ulpscope
