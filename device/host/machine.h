#pragma once

#include <string>
#include <vector>

namespace ulpscope {

std::string cpu_name();

/// Those by which glibc chooses between versions of its math routines.
std::vector<std::string> cpu_features();

std::string libm_name();

}  // namespace ulpscope
