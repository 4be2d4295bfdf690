#pragma once

#include <functional>

#include "device/ptx/program.h"

namespace ulpscope {

/// Asks ptxas about the sums that `program` leaves unfused and doubts, if there are any. Returns
/// `ptx` with fusion forbidden wherever that leaves the machine code as it is.
std::optional<std::string> settled_ptx(
    const std::string& ptx, const ptx::Program& program,
    const std::function<std::string(const std::string&)>& machine_code_of);

}  // namespace ulpscope
