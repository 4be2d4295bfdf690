#pragma once

#include <string>
#include <vector>

#include "device/kernel.h"

namespace ulpscope {

/// The options that NVRTC needs besides `flags` to compile a user's function as nvcc would. Throws
/// `Unfaithful` if our module would not compute what the source says, and `Error` if it does not
/// compile.
std::vector<std::string> options_for_user_code(const Kernel& kernel, int capability,
                                               const std::vector<std::string>& flags);

}  // namespace ulpscope
