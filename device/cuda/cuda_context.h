#pragma once

#include "device/launch.h"

// The code that these load is a cubin.
namespace ulpscope {

/// The GPU of that number in this process, where a kernel that hangs cannot be stopped. What the
/// result makes may outlive it.
std::unique_ptr<DeviceContext> open_cuda_here(int number);

/// The same in a worker, for users' code. A run has at most one for each GPU.
std::shared_ptr<DeviceContext> cuda_worker(int number);

/// For our own kernels: the run's worker if it has one, since a second context would cost time and
/// the GPU's memory, and otherwise this process.
std::shared_ptr<DeviceContext> nearest_cuda_context(int number);

}  // namespace ulpscope
