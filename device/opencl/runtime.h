#pragma once

#include "device/launch.h"

namespace ulpscope::opencl {

/// The device of that number through the OpenCL library itself, which is loaded at run time and
/// which $ULPSCOPE_OPENCL can name. Only a worker calls this, and from one thread. Its description
/// is a `DeviceInfo` for every device.
std::unique_ptr<DeviceContext> open_here(int number);

}  // namespace ulpscope::opencl
