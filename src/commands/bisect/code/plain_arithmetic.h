#pragma once

#include "src/commands/bisect/code/assembly.h"

// Undoes contraction and vector math in x86-64 assembly, one instruction at a time. All else stays
// as it was compiled, so a change in the output is the doing of those instructions.
namespace ulpscope::bisect {

bool is_fused(const AssemblyLine& line);
bool calls_vector_math(const AssemblyLine& line);

/// The names of vector routines in an object or in assembly.
Words vector_math_in(std::string_view bytes);

/// The assembly in which the lines at the `chosen` indexes round their product before they add, or
/// call the ordinary function for each lane.
std::string with_plain_arithmetic(const Assembly& assembly, const std::set<std::size_t>& chosen);

}  // namespace ulpscope::bisect
