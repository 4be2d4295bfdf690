#pragma once

#include <span>

#include "reference/operation.h"
#include "src/judge/causes.h"

namespace ulpscope {

/// Replays the choices that OpenCL C's "Edge Case Behavior in Flush to Zero Mode" leaves a device:
/// which operands it flushes, the sign of each zero, and whether nextafter steps over the
/// subnormals. Gives the cause if one of them leads to `got`.
Causes flushing_that_opencl_allows(const Subject& subject, std::span<const Bits> operands,
                                   Bits got);

}  // namespace ulpscope
