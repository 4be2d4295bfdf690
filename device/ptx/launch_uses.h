#pragma once

#include "device/ptx/syntax.h"

namespace ulpscope::ptx {

/// What the kernel `name`, or a function that it reaches, uses of its launch or of the other
/// threads, in the words of CUDA C++ where it has some: "threadIdx", "shared memory" and so on.
std::vector<std::string> launch_uses(const Unit& unit, const std::string& name);

}  // namespace ulpscope::ptx
