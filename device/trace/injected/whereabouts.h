#pragma once

#include <cstdint>
#include <string>

// Where in the program the calling thread is.
namespace ulpscope::trace {

/// As `StepEntry::stack` has it, the innermost call first.
std::string call_stack();

/// Whether it is neither the main thread nor one of Python.
bool is_thread_of_library();

/// As `StepEntry::thread` has it.
std::uint32_t thread_number();

/// The NVTX ranges that are open, such as "epoch 1 > forward".
const std::string& open_ranges();

}  // namespace ulpscope::trace
