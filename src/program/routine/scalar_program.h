#pragma once

#include "device/kernel.h"
#include "src/program/ir/program.h"

namespace ulpscope::routine {

constexpr int reference_capability = 75;  // Every NVRTC knows it.

/// The program of a function that has a signature, from NVRTC's unoptimised PTX. It is for a
/// machine without clang. Throws `Error` if NVRTC is missing, or the function is not fit for a GPU.
ir::Program program_from_ptx(UserFunction user);

}  // namespace ulpscope::routine
