#pragma once

#include <string>
#include <string_view>

namespace ulpscope {

/// Our name for a format that C, Python, Fortran or IEEE 754 calls `name`, in any letter case:
/// "f64" for "double", "float64" or "binary64". Any other name is only trimmed and put in lower
/// case.
std::string own_format_name(std::string_view name);

}  // namespace ulpscope
