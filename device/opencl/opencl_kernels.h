#pragma once

#include <string>
#include <vector>

#include "device/kernel.h"
#include "device/opencl/device_info.h"

namespace ulpscope::opencl {

bool supports(const DeviceInfo& device, const Kernel& kernel);

/// The whole program, in OpenCL C 1.2.
std::string source_of(const DeviceInfo& device, const std::vector<Kernel>& kernels);
std::string symbol_of(const Kernel& kernel);

/// `flags` as clBuildProgram takes them. OpenCL has no option that undoes another, so ours are
/// settled here: the last -DULPSCOPE_CONTRACT counts, and -no-cl-X takes back an earlier -cl-X.
std::vector<std::string> build_options(const DeviceInfo& device,
                                       const std::vector<std::string>& flags);

}  // namespace ulpscope::opencl
