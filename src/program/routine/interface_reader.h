#pragma once

#include "device/ptx/program.h"
#include "device/ptx/syntax.h"
#include "src/program/routine/run/interface.h"

namespace ulpscope::routine {

/// Reads the DWARF of `unit`. `symbol` is the kernel that `program` was made from, or the function
/// that it calls. Throws `Error` for a type whose numbers cannot be supplied.
Interface read_interface(const ptx::Unit& unit, const std::string& symbol,
                         const ptx::Program& program);

}  // namespace ulpscope::routine
