#pragma once

#include "device/launch.h"

namespace ulpscope {

/// Has the chains and the memory kernels of kernels/loads.cu built in, whatever code it is given.
/// Blocks are dealt out to a thread on each CPU that this process may use.
std::unique_ptr<DeviceContext> open_cpu_loads();

/// The width of this CPU's widest FMA instruction, or 0 if it has none.
std::size_t fma_vector_bytes();

}  // namespace ulpscope
