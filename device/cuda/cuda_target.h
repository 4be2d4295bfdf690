#pragma once

#include "device/target.h"

namespace ulpscope {

/// The GPU of that number, through NVRTC and the driver.
std::unique_ptr<Target> open_cuda(const TargetSpec& spec, int number);

}  // namespace ulpscope
