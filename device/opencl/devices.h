#pragma once

#include <vector>

#include "device/launch.h"
#include "device/opencl/device_info.h"

// OpenCL's drivers only ever run in workers. PoCL brings its own LLVM and signal handlers, and runs
// kernels inside the calling process, where a crash would take the judge along.
namespace ulpscope::opencl {

/// Those of every platform, GPUs first. Throws, saying what is missing, if there is no loader.
std::vector<DeviceInfo> devices();

/// Throws if there is no such device.
DeviceInfo device(int number);

/// This run's one worker for that device.
std::shared_ptr<DeviceContext> worker(int number);

/// What a worker loads: OpenCL C with the options for clBuildProgram.
std::string code_of(const std::string& source, const std::vector<std::string>& options);

}  // namespace ulpscope::opencl
