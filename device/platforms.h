#pragma once

#include <functional>
#include <memory>

#include "device/target.h"

namespace ulpscope {

/// Throws `Error`, saying what is missing and how to get it, if the target cannot run here.
using Opener = std::function<std::unique_ptr<Target>(const TargetSpec&)>;

/// Throws if there is no platform of that name anywhere.
Opener find_platform(const std::string& platform);

}  // namespace ulpscope
