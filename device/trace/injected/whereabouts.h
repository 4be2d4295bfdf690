#pragma once

#include <string>

// Where in the program the calling thread is.
namespace ulpscope::trace {

/// As `StepEntry::stack` has it, the innermost call first.
std::string call_stack();

/// The NVTX ranges that are open, such as "epoch 1 > forward".
const std::string& open_ranges();

}  // namespace ulpscope::trace
