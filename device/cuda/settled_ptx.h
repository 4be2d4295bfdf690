#pragma once

#include <functional>

#include "device/ptx/program.h"

namespace ulpscope {

/// Asks ptxas about the sums that `program` leaves unfused and doubts. If forbidding their fusion
/// leaves the machine code as it is, this returns `ptx` with that forbidden, which has fewer
/// doubts.
std::optional<std::string> settled_ptx(
    const std::string& ptx, const ptx::Program& program,
    const std::function<std::string(const std::string&)>& machine_code_of);

}  // namespace ulpscope
