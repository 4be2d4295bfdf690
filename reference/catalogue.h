#pragma once

#include <vector>

#include "reference/operation.h"

namespace ulpscope {

// The parts of `all_operations`.
std::vector<Operation> basic_operations();
std::vector<Operation> compound_operations();
std::vector<Operation> library_functions();

}  // namespace ulpscope
