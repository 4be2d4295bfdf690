#pragma once

#include <string>
#include <string_view>

namespace ulpscope::trace {

/// What the kernel and the functions that it calls have, by the PTX in `code`, which is PTX itself
/// or a fat binary: "floating-point", "compare-and-swap" or "none". Without its PTX, "unknown".
std::string atomics_of(const std::string& symbol, std::string_view code);

}  // namespace ulpscope::trace
